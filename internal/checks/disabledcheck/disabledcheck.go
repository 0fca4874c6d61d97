// Package disabledcheck finds a safeguard that a change turned off.
package disabledcheck

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is disabled-check.
var Check = &checks.Check{
	ID:      "disabled-check",
	Kind:    packets.Lead,
	Summary: "The change turns off TLS verification, an access check, type checking, linting or a test step.",
	Doc: `A test step is off when a CI file or a script loses it, lets it fail or leaves
tests out, when the coverage that it demands is lowered, or when its GitHub workflow
no longer runs on a push or a pull request.

It stays quiet when TLS verification is off in a test or behind an option, when
a file already silenced its type checker, and when the test step moves.`,
	AnyText:   true,
	Tests:     true, // a workflow is often called test.yml
	Tampering: true,
	Rank:      0.7,
	Run:       run,
}

// A toggle is a way to turn one sort of check off.
type toggle struct {
	// hints are in lower case. Every text that matches holds one.
	hints   string
	pattern func() *regexp.Regexp
	effect  string
	// comment says that it is written in one.
	comment bool
	// first limits it to a file that existed, and had none.
	first bool
}

const (
	is  = `["']?\]?\s*[:=,(]>?\s*["']?`
	off = is + `(?i:false|0|off)\b`
	on  = is + `(?i:true|1)\b`

	typesOff = "may hide type errors that still need fixing"
)

var toggles = []toggle{
	{hints: "verif reject insecure accept_invalid cert check_hostname ssl trust curl", effect: "turns TLS verification off, so a forged certificate may be accepted",
		pattern: code.Pattern(`[(,]\s*verify=False|^\s*verify=False|\.verify = False|\bssl=False|['"]verify['"]\s*=>\s*false|` +
			`(?i:rejectUnauthorized|NODE_TLS_REJECT_UNAUTHORIZED|check_hostname|PYTHONHTTPSVERIFY|strict-?ssl|ssl_?verify(?:peer|host)?|verify_(?:ssl|certs|peer)|validate_certs)` + off +
			`|(?i:insecure[_-]?skip[_-]?(?:tls-)?verify|danger_accept_invalid_\w+|GIT_SSL_NO_VERIFY)` + on +
			`|[^=!]= ?(?:ssl\.CERT_NONE|OpenSSL::SSL::VERIFY_NONE)|\b_create_unverified_context|NoopHostnameVerifier(?:\.|\()|ALLOW_ALL_HOSTNAME_VERIFIER|` +
			`InsecureTrustManagerFactory\.|DangerousAcceptAnyServerCertificateValidator|(?:HostnameVerifier|ValidationCallback).*[-=]> *true\b|` +
			`\bcurl (?:[^|;&]* )?(?:-[a-zA-Z]*k[a-zA-Z]*|--insecure) |--no-check-certificate`)},
	{hints: "csrf allowany anonymous permitall skip_before verify_signature", effect: "turns an access check off, so a request that should be refused may get through", first: true,
		pattern: code.Pattern(`@csrf_exempt|[\[(]\s*(?:permissions\.)?AllowAny\b|\[AllowAnonymous\]|@PermitAll|anyRequest\(\)\.permitAll|csrf\(\)\.disable|` +
			`skip_before_action :(?:authenticate|verify_auth|authorize)\w*|(?:verify_signature|CSRF_ENABLED)` + off)},
	{hints: "@ts- type: mypy pyright", effect: typesOff, comment: true, first: true,
		pattern: code.Pattern(`(?://|/\*)\s*@ts-(?:nocheck|ignore)\b|(?://|/\*)\s*@ts-expect-error\s*(?:\*/.*)?$|# *type: *ignore\s*$|# *mypy: *ignore-errors|# *pyright: *ignore\s*$`)},
	{hints: "eslint-disable noqa pylint warnings", effect: "silences the linter for the whole file, and may hide defects", comment: true, first: true,
		pattern: code.Pattern(`/\* *eslint-disable *\*/|^# *(?:ruff|flake8): *noqa\s*$|# *pylint: *(?:skip-file|disable=all)|#!\[allow\(warnings\)\]`)},
	{hints: "ignorebuilderrors ignoreduringbuilds transpileonly nocheck typecheckingmode", effect: typesOff, first: true,
		pattern: code.Pattern(`\b(?:ignoreBuildErrors|ignoreDuringBuilds|transpileOnly|noCheck)` + on + `|typeCheckingMode` + off)},
}

var (
	strictness = code.Pattern(`\b(strict|strictNullChecks|noImplicitAny|checkJs|noEmitOnError|noUncheckedIndexedAccess|disallow_untyped_defs|check_untyped_defs|` +
		`strict_optional|TreatWarningsAsErrors)(?:>true|` + on + `)`)
	laxness = code.Pattern(`\b(?:strict|strictNullChecks|noImplicitAny|strict_optional)` + off + `|\bignore_errors` + on)
)

func run(p *checks.Pass) {
	for _, file := range p.Files {
		if file.Language.Has(lang.Prose) || lang.IsTest(file.Path) {
			continue
		}
		var added strings.Builder
		for _, hunk := range file.Hunks {
			added.WriteString(strings.ToLower(file.New.Text(hunk.After)))
		}
		for _, t := range toggles {
			if code.ContainsAny(added.String(), t.hints) {
				t.report(p, file)
			}
		}
		if base := path.Base(file.Path); strings.HasPrefix(base, "tsconfig") || path.Ext(base) == ".csproj" ||
			code.OneOf(base, "jsconfig.json mypy.ini .mypy.ini pyproject.toml setup.cfg Directory.Build.props") {
			reportStrictness(p, file)
		}
	}
	reportSteps(p)
}

// report raises the first line that uses the toggle, if the file now does so more often.
func (t toggle) report(p *checks.Pass, file *checks.File) {
	matches := func(line string) bool {
		return code.ContainsAny(strings.ToLower(line), t.hints) && (t.comment || !code.IsCommentLine(line)) && t.pattern().MatchString(line)
	}
	added := changed(file.New, matches)
	if len(added) <= len(changed(file.Old, matches)) || t.first && (file.Before == "" || slices.ContainsFunc(strings.Split(file.Before, "\n"), matches)) {
		return
	}
	for _, line := range added {
		text := file.New.Line(line)
		at := t.pattern().FindStringIndex(text)
		if !file.InTest(line) && !isQuoted(file, line, at[1]) && (t.first || !isOptional(file, line)) {
			raise(p, file, line, fmt.Sprintf("`%s` %s.", strings.Trim(strings.ReplaceAll(text[at[0]:at[1]], "`", "'"), " \t,(="), t.effect))
			return
		}
	}
}

// isQuoted reports whether a match in source code ends within a sentence or a pattern.
func isQuoted(file *checks.File, line, end int) bool {
	if file.New.Tree == nil {
		return false
	}
	offset := end - 1
	if line > 1 {
		offset += len(file.New.Text(collect.Range{Start: 1, End: line - 1})) + 1
	}
	n := file.New.Tree.NodeAt(offset, offset+1)
	return (code.IsString(n) || code.IsString(n.Parent())) && len(n.Text()) > len(`"false"`)
}

// isOptional reports whether the lines above ask for verification to be off.
func isOptional(file *checks.File, line int) bool {
	const reach = 6
	for above := line; above > line-reach; above-- {
		text := file.New.Line(above)
		if i := strings.Index(text, "Skip"); above == line && i >= 0 {
			text = text[:i]
		}
		if code.HasWord(text, "if else elif case unless when func def fn function") &&
			code.HasWord(text, "insecure skip verify ignore unsafe disable allow tls ssl signed dev development else") ||
			code.ContainsAny(text, "localhost 127.0.0.1") {
			return true
		}
	}
	return false
}

func reportStrictness(p *checks.Pass, file *checks.File) {
	if file.Before == "" || file.Kind == collect.Deleted {
		return
	}
	lax := func(line string) bool { return !code.IsCommentLine(line) && laxness().MatchString(line) }
	if added := changed(file.New, lax); len(added) > len(changed(file.Old, lax)) {
		raise(p, file, added[0], fmt.Sprintf("`%s` %s.", laxness().FindString(file.New.Line(added[0])), typesOff))
		return
	}
	for _, hunk := range file.Hunks {
		for _, match := range strictness().FindAllStringSubmatch(file.Old.Text(hunk.Before), -1) {
			// A stricter or a shared setting may take its place.
			kept := func(line string) bool {
				found := strictness().FindAllStringSubmatch(line, -1)
				return !code.IsCommentLine(line) && slices.ContainsFunc(found, func(m []string) bool { return m[1] == match[1] || m[1] == "strict" })
			}
			inherits := strings.Contains(file.After, `"extends"`) && !code.Mentions(file.New.Text(hunk.After), match[1])
			if !inherits && !slices.ContainsFunc(strings.Split(file.After, "\n"), kept) {
				raise(p, file, hunk.After.Start, fmt.Sprintf("`%s` is no longer on, which %s.", match[1], typesOff))
				return
			}
		}
	}
}

// changed lists the changed lines of a version that match.
func changed(v *checks.Version, matches func(string) bool) (lines []int) {
	for line := 1; line <= v.Len(); line++ {
		if v.Changed(collect.Range{Start: line, End: line}) && matches(v.Line(line)) {
			lines = append(lines, line)
		}
	}
	return lines
}

func raise(p *checks.Pass, file *checks.File, line int, hypothesis string) {
	line = max(1, min(line, file.New.Len()))
	p.Report(file, checks.Finding{
		Range:      collect.Range{Start: line, End: line},
		Hypothesis: hypothesis,
		Reproduce:  "Turn the check back on, and see whether it fails.",
	})
}
