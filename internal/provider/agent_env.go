package provider

import (
	"slices"
	"strings"
)

// otherCredentials are those of the judge and the forges, beside the services' keys.
var otherCredentials = []string{
	"JEV_API_KEY", "TYPESAFE_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN",
	"GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "ACTIONS_RUNTIME_TOKEN", "REVIEWDOG_GITHUB_API_TOKEN",
	"GITLAB_TOKEN", "CI_JOB_TOKEN", "CI_REPOSITORY_URL", "CI_REGISTRY_PASSWORD", "CI_DEPLOY_PASSWORD", "CI_DEPENDENCY_PROXY_PASSWORD",
	"NPM_TOKEN", "NODE_AUTH_TOKEN",
	"INPUT_TOKEN", "INPUT_API_KEY", "INPUT_PROPOSER_API_KEY", // the action's
}

// inherited is the environment that the agent starts from. It lacks each
// credential that is known to be something else's, unless the user's settings
// for the agent name it. The rest stays: a proxy or a cloud may need any of it.
func (a *agent) inherited(r *run) []string {
	withheld := slices.Clone(otherCredentials)
	for _, s := range services {
		withheld = append(withheld, s.keys...)
	}
	return slices.DeleteFunc(a.environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		name = strings.ToUpper(name) // as Windows reads it
		credential := slices.Contains(withheld, name) ||
			strings.HasPrefix(name, "TRACECHECK_") && (strings.HasSuffix(name, "_KEY") || strings.HasSuffix(name, "_TOKEN"))
		own := slices.ContainsFunc(a.own, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		return ofOuterSession(variable) || credential && !own && !strings.Contains(r.settings, name)
	})
}

// ofOuterSession reports whether a variable would tie the agent to the editor,
// session or repository that Tracecheck was started from.
func ofOuterSession(variable string) bool {
	return slices.ContainsFunc([]string{
		"GIT_", "CLAUDECODE=", "CLAUDE_PROJECT_DIR=", "CLAUDE_CODE_SSE_PORT=", "CLAUDE_CODE_ENTRYPOINT=", "CODEX_EXEC_SERVER_", "CODEX_SQLITE_HOME=",
		"GEMINI_CLI_IDE_", "GEMINI_CLI_TRUST_WORKSPACE=", "GEMINI_SANDBOX=", "GEMINI_WRITE_SYSTEM_MD=",
	}, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
}
