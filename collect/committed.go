package collect

import (
	"context"
	"fmt"
)

// CommittedSince reports whether HEAD has moved on from a commit, and only by
// new commits made in this working tree: no checkout, merge or rebase came
// between. It goes by the reflog, and is false if that cannot tell.
func (r *Repository) CommittedSince(ctx context.Context, commit string) bool {
	const most = 30
	defer r.git.release()
	at, _ := r.git.resolve(ctx, "HEAD")
	for n := 1; at != "" && at != commit && n <= most; n++ {
		earlier, _ := r.git.resolve(ctx, fmt.Sprintf("HEAD@{%d}", n))
		if parents, _ := r.parents(ctx, at); earlier != at && (len(parents) != 1 || parents[0] != earlier) {
			return false
		}
		if at = earlier; at == commit {
			return true
		}
	}
	return false
}
