package collect

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// item is one changed path on its way to a coverage row.
type item struct {
	delta
	previous  string
	untracked bool
	unchanged bool // touched, but the same as in the baseline
	proofOnly bool // skipped, but read for proofs
	exempted  bool // kept from review only by the change's own exclusion

	before, after side
	hunks         []Hunk
	reason        Reason // why it is not reviewed
	note          string // a heading under which the path is listed in the notes
}

// side is what one version of a file holds.
type side struct {
	text   string // only the start of a file that is too large
	binary bool
	large  bool
	err    error
}

func newSide(c content, err error) side {
	switch {
	case err != nil:
		return side{err: cause(err)}
	case c.binary():
		return side{binary: true}
	case !c.whole():
		return side{text: c.head(), large: true}
	}
	return side{text: decode(c.data)}
}

// comparable reports whether the side holds the whole of a text.
func (s side) comparable() bool { return s.text != "" && !s.large }

// last is the item's latest version.
func (it *item) last() side {
	if it.new.mode == 0 {
		return it.before
	}
	return it.after
}

func (it *item) kind() Kind {
	switch {
	case it.previous != "":
		return Renamed
	case it.new.mode == 0:
		return Deleted
	case it.old.mode != 0:
		return Modified
	case it.untracked:
		return Untracked
	}
	return Added
}

func (it *item) coverage() Coverage {
	row := Coverage{Path: it.path, PreviousPath: it.previous, Change: it.kind(), State: Skipped, Reason: it.reason}
	switch {
	case it.reason == "":
		row.State = Full
	case it.reason == ReasonUnreadable, it.reason == ReasonTooLarge, it.exempted:
		row.State = Failed
	}
	return row
}

// reasonByPath says why an item is skipped whatever it holds.
func (c *collector) reasonByPath(it *item) Reason {
	last, rules := it.new.mode, c.now
	if last == 0 {
		last, rules = it.old.mode, c.earlier
	}
	switch {
	case c.excluded.has(it.path):
		return ReasonExcluded
	case last == modeSubmodule:
		if it.old.mode == modeSubmodule && it.new.mode == modeSubmodule {
			it.note = "Submodules with changes, which are reviewed only from inside them"
		}
		return ReasonSubmodule
	case last == modeSymlink:
		return ReasonSymlink
	}
	claimed := rules.skipReason(it.path)
	honoured := claimed
	if c.trusted != nil {
		honoured = c.trusted.skipReason(it.path)
	} else if claimed != "" && (it.old.mode != 0 || !rules.installed(it.path)) && c.earlier.skipReason(it.path) == "" {
		honoured = ""
	}
	if claimed != "" && honoured == "" {
		it.note = noteNewClaim
	}
	return honoured
}

// settle decides by its content whether an item is reviewed, and if so how it changed.
func (c *collector) settle(it *item) {
	if it.reason != "" {
		return
	}
	switch last := it.last(); {
	case last.binary:
		if it.reason = ReasonBinary; it.before.text != "" {
			it.note = "Text files that became binary, and are not reviewed"
		}
	case c.generated(it, last.text):
		it.reason = ReasonGenerated
	case it.untracked && !c.options.IncludeUntracked:
		it.reason, it.note = ReasonUntracked, ""
	case c.bulkData(it):
		it.reason = ReasonData
	case it.after.err != nil:
		it.reason, it.note = ReasonUnreadable, unreadableNote(it.after.err)
	case it.before.err != nil:
		it.reason, it.note = ReasonUnreadable, unreadableNote(it.before.err)
	case it.before.large || it.after.large:
		it.reason, it.note = ReasonTooLarge, fmt.Sprintf("Too large to review, at over %d MiB", maxFile>>20)
	default:
		it.hunks = Diff(it.before.text, it.after.text)
		switch {
		case changedLines(it.hunks) > maxChanged:
			it.reason, it.note = ReasonTooLarge, fmt.Sprintf("Too large to review, with over %d lines added and removed (split the change, or exclude the file)", maxChanged)
		case it.note != "":
		case strings.Count(it.after.text, "\r") > max(strings.Count(it.after.text, "\n"), 1):
			it.note = "Lines end in a lone CR, which starts no new line here, so checks may miss code (save with LF or CRLF)"
		case it.kind() != Modified:
		case it.before.binary || !it.old.mode.regular():
			it.note = "Reviewed as new, since the baseline is not a text file"
		case len(it.hunks) == 0 && it.old.mode != it.new.mode:
			it.note = "Only the file mode changed"
		case len(it.hunks) == 0 && !it.untracked:
			it.note = "Only line endings or the encoding changed"
		}
	}
}

func changedLines(hunks []Hunk) (n int) {
	for _, h := range hunks {
		n += h.Before.Len() + h.After.Len()
	}
	return n
}

func unreadableNote(err error) string {
	if errors.Is(err, errMissingObject) {
		return "Not reviewed, since this partial clone lacks the content (fetch it with git fetch --refetch --no-filter)"
	}
	return fmt.Sprintf("Could not be read (%v)", err)
}

// generated reports whether a header exempts the item. An existing file must
// have had one before; under PolicyFrom every file must have one in that commit.
func (c *collector) generated(it *item, text string) bool {
	claims := func(text string) bool { return generatedHeader(text[:min(len(text), headSize)]) }
	rules := c.now
	if c.trusted != nil {
		rules = c.trusted
	}
	if !claims(text) || generatedAttribute(rules.of(it.path)) == "false" {
		return false
	}
	honoured := it.old.mode == 0 || claims(it.before.text)
	if c.trusted != nil {
		known, err := c.trusted.files.file(it.path, headSize)
		if errors.Is(err, fs.ErrNotExist) && it.previous != "" {
			known, _ = c.trusted.files.file(it.previous, headSize)
		}
		honoured = claims(known.head())
	}
	if !honoured {
		it.note = noteNewClaim
	}
	return honoured
}
