package collect

import (
	"context"
	"slices"
	"strings"
)

// Subjects returns the first lines of the messages of a change's latest commits,
// oldest first, merges aside. They only hint at its purpose, so history that
// cannot be read ends the list.
func (r *Repository) Subjects(ctx context.Context, c *Change) (subjects []string) {
	const most, longLine = 12, 200
	merged := false
	for id, n := c.Head, 0; id != "" && id != c.Base && n < most; n++ {
		// Once the base has been merged in, first parents lead past it.
		if merged {
			if base, err := r.git.mergeBase(ctx, id, c.Base); err != nil || base == id {
				break
			}
		}
		o, err := readObject(ctx, r.git, id, maxHeader)
		if err != nil {
			break
		}
		parents := headers(o.data, "parent")
		_, message, _ := strings.Cut(string(o.data), "\n\n")
		subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
		if merged = merged || len(parents) > 1; len(parents) <= 1 && len(subject) <= longLine {
			subjects = append(subjects, strings.ToValidUTF8(strings.TrimSpace(subject), ""))
		}
		id = append(parents, "")[0]
	}
	slices.Reverse(subjects)
	return subjects
}
