package mcpserver

// Every byte here costs an agent context in each conversation. The inputs avoid
// references and alternatives, which some clients refuse, and the outputs name
// only their top level.

const (
	repoProperty = `"repo": {"type": "string", "minLength": 1, "description": "A folder in the Git working tree. Leave out if the server is bound to one."}`

	scopeProperties = repoProperty + `,
	"base": {"type": "string", "minLength": 1, "description": "Compare with the merge base of this ref. Default HEAD: uncommitted work only."},
	"head": {"type": "string", "minLength": 1, "description": "Review this commit instead of the working tree."},
	"commit": {"type": "string", "minLength": 1, "description": "Review one commit against its parent."},
	"staged": {"type": "boolean", "description": "Review what is staged."},
	"paths": {"type": "array", "items": {"type": "string", "minLength": 1}, "description": "Only these files and folders."},
	"includeUntracked": {"type": "boolean", "description": "true reviews and sends untracked files; false leaves them out on purpose."},
	"task": {"type": "string", "minLength": 1, "description": "What the change is meant to do."},
	"repositoryContext": {"type": "string", "minLength": 1, "description": "Facts that the code does not show."},
	"checks": {"type": "array", "items": {"type": "string"}, "description": "Run only these check ids."},
	"skipChecks": {"type": "array", "items": {"type": "string"}},
	"policyFrom": {"type": "string", "minLength": 1, "description": "Take config, rules and dismissals from this commit."},
	"judge": {"type": "string", "enum": ["auto", "jev", "chat", "static"], "description": "static: proofs only, nothing sent."},
	"noQuality": {"type": "boolean", "description": "Skip the 19 quality scores."},
	"proposer": {"type": "string", "description": "NAME[:MODEL] to send code to. Only as the user chose."},
	"maxRequests": {"type": "integer", "minimum": 1, "description": "Default 50."},
	"maxTokens": {"type": "integer", "minimum": 1},
	"partial": {"type": "boolean", "description": "Over budget, judge the likeliest instead of none."},
	"collection": {"type": "object", "additionalProperties": false, "properties": {
		"maxIndexFiles": {"type": "integer", "minimum": 1},
		"maxIndexBytes": {"type": "integer", "minimum": 1},
		"indexTimeoutMs": {"type": "integer", "minimum": 1, "maximum": 3600000},
		"collectionTimeoutMs": {"type": "integer", "minimum": 1, "maximum": 3600000}}}`

	previewInput = `{"type": "object", "properties": {` + scopeProperties + `}}`

	reviewInput = `{"type": "object", "properties": {` + scopeProperties + `,
	"snapshot": {"type": "string", "minLength": 64, "maxLength": 64, "description": "From a preview with the same arguments: refuse if the code has changed since."},
	"offset": {"type": "integer", "minimum": 0, "description": "worklist.nextOffset, for that page alone."},
	"reviewTimeoutMs": {"type": "integer", "minimum": 1, "maximum": 3600000},
	"previousEvaluation": {"type": "object", "description": "An earlier report.quality to compare with."},
	"previousTrace": {"type": "string", "minLength": 1, "description": "The same, by that review's trace id."}}}`

	evidenceInput = `{"type": "object", "properties": {
	"at": {"type": "string", "minLength": 1, "maxLength": 1020, "description": "path:LINE, path:START-END, NAME, Type.NAME or path:NAME, in the working tree."},
	"places": {"type": "array", "minItems": 1, "maxItems": 10, "items": {"type": "string", "minLength": 1, "maxLength": 1020}, "description": "Several, in place of at."},
	"includeUntracked": {"type": "boolean"},
	` + repoProperty + `}}`

	traceInput = `{"type": "object", "properties": {
	"trace": {"type": "string", "minLength": 1, "maxLength": 200, "description": "A trace id, a decision id or a thinking session_id. Leave out to list recent traces."},
	"offset": {"type": "integer", "minimum": 0, "description": "nextOffset of the previous reply."},
	` + repoProperty + `}}`

	resolveInput = `{"type": "object", "required": ["id", "outcome", "reason"], "properties": {
	"id": {"type": "string", "minLength": 1, "maxLength": 200, "description": "A decision's id, or a prefix."},
	"outcome": {"type": "string", "enum": ["real", "false", "wont_fix"]},
	"reason": {"type": "string", "minLength": 1, "maxLength": 4000, "description": "What showed it: the guard, the caller or the test that ran."},
	"trace": {"type": "string", "minLength": 1, "maxLength": 200, "description": "Default: the latest with this decision."},
	` + repoProperty + `}}`
)

const (
	previewOutput = `{"type": "object", "required": ["snapshot", "candidates", "estimate"], "properties": {
	"snapshot": {"type": "string"}, "base": {"type": "string"}, "baseRef": {"type": "string"}, "head": {"type": "string"},
	"judge": {"type": "object"}, "proposer": {"type": "object"}, "estimate": {"type": "object"}, "candidates": {"type": "integer"}, "leads": {"type": "array"},
	"limitations": {"type": "array"}, "notes": {"type": "array"}, "coverage": {"type": "array"},
	"map": {"type": "object"}, "packets": {"type": "array"}, "files": {"type": "array"}, "cut": {"type": "object"}}}`

	reviewOutput = `{"type": "object", "properties": {
	"cached": {"type": "boolean"}, "report": {"type": "object"}, "worklist": {"type": "object"}, "prove": {"type": "array"}, "cut": {"type": "object"}}}`

	verifyOutput = `{"type": "object", "properties": {
	"schemaVersion": {"type": "integer"}, "snapshot": {"type": "string"}, "provenance": {"type": "string"},
	"nextAction": {"type": "string"}, "missingEvidence": {"type": "string"}, "suggestedEvidence": {"type": "array"},
	"agreed": {"type": "boolean"}, "trace": {"type": "string"}, "report": {"type": "object"}, "evidence": {"type": "array"},
	"prove": {"type": "string"}, "verifications": {"type": "array"}, "cut": {"type": "object"}}}`

	assessOutput = `{"type": "object", "required": ["metrics", "priorities"], "properties": {
	"rubricVersion": {"type": "string"}, "model": {"type": "string"}, "scope": {"type": "string"}, "metrics": {"type": "object"},
	"priorities": {"type": "array"}, "comparison": {"type": "array"}, "warnings": {"type": "array"}, "trace": {"type": "string"}}}`

	evidenceOutput = `{"type": "object", "properties": {
	"repo": {"type": "string"}, "target": {"type": "object"}, "evidence": {"type": "array"}, "omitted": {"type": "array"},
	"places": {"type": "array"}, "failed": {"type": "array"}, "cut": {"type": "object"}}}`

	traceOutput = `{"type": "object", "properties": {
	"traces": {"type": "array"}, "trace": {"type": "string"}, "nodes": {"type": "array"}, "outcomes": {"type": "array"},
	"entries": {"type": "array"}, "prove": {"type": "string"}, "nextOffset": {"type": "integer"}, "cut": {"type": "object"}}}`

	resolveOutput = `{"type": "object", "required": ["id", "outcome", "source"], "properties": {
	"id": {"type": "string"}, "outcome": {"type": "string"}, "source": {"type": "string"}, "dismissed": {"type": "boolean"},
	"confirm": {"type": "string"}, "prove": {"type": "string"}}}`
)
