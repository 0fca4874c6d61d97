package collect

import (
	"context"
	"fmt"
)

// maxProofFile is the size of the largest file that proofs alone read. Lockfiles
// and bundles outgrow source.
const maxProofFile = 8 << 20

// provable reports whether proofs read an item that is skipped. They leave alone
// other people's code, and what was excluded before the change.
func (c *collector) provable(it *item) bool {
	if it.untracked && !c.options.IncludeUntracked {
		return false
	}
	switch it.reason {
	case ReasonLockfile, ReasonGenerated, ReasonData:
		return true
	case ReasonExcluded:
		return !c.excludedBefore.has(it.path) && !c.now.installed(it.path)
	}
	return false
}

// settleForProofs finds how a provable item changed, if it is text.
func (c *collector) settleForProofs(ctx context.Context, d *disk, it *item) {
	if it.reason == ReasonData && it.last().binary {
		it.reason = ReasonBinary
	}
	if it.last().binary || it.new.mode != 0 && !it.new.mode.regular() {
		return
	}
	it.exempted = c.exemptsItself(it)
	if it.before.large {
		it.before = newSide(readBlob(ctx, c.repo.git, it.old, maxProofFile))
	}
	if listed, _ := findEntry(c.entries, it.path); it.after.large && c.after.fromDisk(listed) {
		it.after = newSide(d.read(it.path, maxProofFile, nil))
	} else if it.after.large {
		it.after = newSide(readBlob(ctx, c.repo.git, it.new, maxProofFile))
	}
	switch {
	case it.before.err != nil || it.after.err != nil:
		it.note = "Not checked by proofs, since the content could not be read"
	case it.before.large || it.after.large:
		it.note = fmt.Sprintf("Too large for proofs, at over %d MiB", maxProofFile>>20)
	default:
		it.proofOnly, it.hunks = true, Diff(it.before.text, it.after.text)
		if it.reason == ReasonExcluded {
			it.note = "Newly excluded by this change, so not sent, but still checked by proofs"
		}
	}
}
