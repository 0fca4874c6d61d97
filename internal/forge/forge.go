// Package forge posts a saved review on a GitHub pull request or a GitLab merge
// request.
//
// It keeps no state of its own. Each comment starts with a marker that names its
// finding, so [Post] lists what is there and writes only the difference. That
// makes it safe to repeat, which is also how it recovers from a lost reply.
package forge

import (
	"context"
	"strings"
)

// client is one request on one forge. Its errors wrap a *refusal when the forge
// answered with an error status.
type client interface {
	// head returns the request's last commit.
	head(ctx context.Context) (string, error)
	files(ctx context.Context) ([]file, error)
	// comments lists all of them, each thread's oldest first.
	comments(ctx context.Context) ([]comment, error)
	// self names the token's account, or returns "" if the forge will not say.
	self(ctx context.Context) (string, error)
	canWrite(ctx context.Context, who account) (bool, error)
	// suggestionTag is the tag of a fence that replaces the lines of an anchor.
	suggestionTag(at anchor) string

	// review posts drafts together, and returns those that the forge refused.
	review(ctx context.Context, head string, drafts []draft) (refused []draft, err error)
	// say adds a comment that is on no line.
	say(ctx context.Context, body string) error
	edit(ctx context.Context, c comment, body string) error
	// resolve closes or reopens c's thread, and reports whether that changed it.
	// It may fail for want of a permission that comments do not need.
	resolve(ctx context.Context, c comment, resolved bool) (bool, error)
}

type account struct {
	id    int64
	login string
	bot   bool
	// association is GitHub's word for the account's tie to the repository.
	association string
}

func (a account) is(login string) bool { return strings.EqualFold(a.login, login) }

type comment struct {
	id     int64
	thread string // shared by a comment and its replies
	author account
	body   string
	// inline says that it is on the diff. Only GitHub tells the two apart.
	inline   bool
	resolved bool // known from the listing only on GitLab
}

// draft is an inline comment yet to be posted.
type draft struct {
	key  string
	at   anchor
	body string
}

// refusedAlone posts drafts one at a time, and returns those that the forge
// would not place.
func refusedAlone(drafts []draft, post func(draft) error) (refused []draft, err error) {
	for _, d := range drafts {
		if err := post(d); misplaced(err) {
			refused = append(refused, d)
		} else if err != nil {
			return refused, err
		}
	}
	return refused, nil
}
