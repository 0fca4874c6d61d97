package collect

// Coverage accounts for one changed path.
type Coverage struct {
	Path         string `json:"path"`
	PreviousPath string `json:"previousPath,omitempty"`
	Change       Kind   `json:"change"`
	State        State  `json:"state"`
	Reason       Reason `json:"reason,omitempty"`
	// Depth is how closely a review read the file: "resolved", "outline" or "text".
	// It is empty for a file that was not read.
	Depth string `json:"depth,omitempty"`
}

// State says how much of a path's change a review covers.
type State string

// The coverage states.
const (
	Full    State = "full"
	Partial State = "partial" // some changed lines are left out
	Skipped State = "skipped" // not for review
	Failed  State = "failed"  // should have been reviewed, and was not
)

// Reason explains a state other than [Full].
type Reason string

// Why a path is skipped.
const (
	ReasonBinary     Reason = "binary"
	ReasonGenerated  Reason = "generated"
	ReasonLockfile   Reason = "lockfile"
	ReasonData       Reason = "data"    // an asset or a data set
	ReasonDeleted    Reason = "deleted" // nothing looked at what was lost
	ReasonRenamed    Reason = "renamed" // only the name changed, and nothing looked at that
	ReasonVendored   Reason = "vendored"
	ReasonSubmodule  Reason = "submodule"
	ReasonSymlink    Reason = "symlink"
	ReasonUntracked  Reason = "untracked"
	ReasonExcluded   Reason = "excluded"
	ReasonOtherShard Reason = "other-shard"
)

// Why a path failed, or is covered in part.
const (
	ReasonUnreadable    Reason = "unreadable"
	ReasonTooLarge      Reason = "too-large"
	ReasonOverBudget    Reason = "over-budget"
	ReasonBlocked       Reason = "blocked"
	ReasonProviderError Reason = "provider-error"
)
