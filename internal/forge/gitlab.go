package forge

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"slices"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"
)

type gitLab struct {
	api     *gitlab.Client
	project string
	iid     int64
	refs    gitlab.MergeRequestDiffRefs // as of the last call of head
}

func newGitLab(t Target, via *http.Client) (*gitLab, error) {
	api, err := gitlab.NewClient(t.token, gitlab.WithBaseURL(t.api), gitlab.WithHTTPClient(via), gitlab.WithoutRetries(),
		gitlab.WithUserAgent(userAgent()), gitlab.WithURLWarningLogger(slog.New(slog.DiscardHandler)))
	return &gitLab{api: api, project: t.Project, iid: int64(t.Number)}, err
}

var gitLabPage = gitlab.ListOptions{PerPage: pageSize}

func (g *gitLab) head(ctx context.Context) (string, error) {
	request, _, err := g.api.MergeRequests.GetMergeRequest(g.project, g.iid, nil, gitlab.WithContext(ctx))
	if err != nil {
		return "", err
	}
	g.refs = request.DiffRefs
	return cmp.Or(g.refs.HeadSha, request.SHA), nil
}

func (g *gitLab) files(ctx context.Context) (files []file, err error) {
	diffs, err := gitlab.ScanAndCollect(func(page gitlab.PaginationOptionFunc) ([]*gitlab.MergeRequestDiff, *gitlab.Response, error) {
		// Some releases fail on larger pages of this list.
		options := &gitlab.ListMergeRequestDiffsOptions{ListOptions: gitlab.ListOptions{PerPage: 30}}
		return g.api.MergeRequests.ListMergeRequestDiffs(g.project, g.iid, options, page, gitlab.WithContext(ctx))
	})
	for _, d := range diffs {
		files = append(files, newFile(d.NewPath, d.OldPath, d.Diff))
	}
	return files, err
}

// tokenAccount matches the accounts that GitLab makes for access tokens.
var tokenAccount = regexp.MustCompile(`^(project|group)_\d+_bot`)

func (g *gitLab) comments(ctx context.Context) (all []comment, err error) {
	threads, err := gitlab.ScanAndCollect(func(page gitlab.PaginationOptionFunc) ([]*gitlab.Discussion, *gitlab.Response, error) {
		options := &gitlab.ListMergeRequestDiscussionsOptions{ListOptions: gitLabPage}
		return g.api.Discussions.ListMergeRequestDiscussions(g.project, g.iid, options, page, gitlab.WithContext(ctx))
	})
	for _, thread := range threads {
		for _, n := range thread.Notes {
			if !n.System {
				author := account{id: n.Author.ID, login: n.Author.Username, bot: tokenAccount.MatchString(n.Author.Username)}
				all = append(all, comment{id: n.ID, thread: thread.ID, author: author, body: n.Body, resolved: n.Resolved})
			}
		}
	}
	return all, err
}

func (g *gitLab) self(ctx context.Context) (string, error) {
	user, _, err := g.api.Users.CurrentUser(gitlab.WithContext(ctx))
	if err != nil {
		return "", unlessRefused(err)
	}
	return user.Username, nil
}

func (g *gitLab) canWrite(ctx context.Context, who account) (bool, error) {
	member, _, err := g.api.ProjectMembers.GetInheritedProjectMember(g.project, who.id, gitlab.WithContext(ctx))
	if err != nil {
		return false, unlessRefused(err)
	}
	return member.AccessLevel >= gitlab.DeveloperPermissions, nil
}

// suggestionTag counts up from the last line, which is the one that has the comment.
func (g *gitLab) suggestionTag(at anchor) string {
	const reach = 100
	if above := at.last.new - at.first.new; above <= reach {
		return fmt.Sprintf("suggestion:-%d+0", above)
	}
	return ""
}

func (g *gitLab) position(at anchor) *gitlab.PositionOptions {
	p := &gitlab.PositionOptions{
		BaseSHA: &g.refs.BaseSha, StartSHA: &g.refs.StartSha, HeadSHA: &g.refs.HeadSha,
		NewPath: &at.path, OldPath: &at.oldPath, PositionType: new("text"),
	}
	if at.wholeFile() {
		p.PositionType = new("file")
	}
	if at.last.new > 0 {
		p.NewLine = new(int64(at.last.new))
	}
	if at.last.old > 0 {
		p.OldLine = new(int64(at.last.old))
	}
	return p
}

// review publishes draft notes together, so that people get one notification.
// That publishes all of the account's drafts, so if a person has some under this
// token, it starts the threads one by one.
func (g *gitLab) review(ctx context.Context, _ string, drafts []draft) ([]draft, error) {
	within := gitlab.WithContext(ctx)
	pending, err := gitlab.ScanAndCollect(func(page gitlab.PaginationOptionFunc) ([]*gitlab.DraftNote, *gitlab.Response, error) {
		return g.api.DraftNotes.ListDraftNotes(g.project, g.iid, &gitlab.ListDraftNotesOptions{ListOptions: gitLabPage}, page, within)
	})
	if absent(err) || slices.ContainsFunc(pending, func(n *gitlab.DraftNote) bool { _, _, ours := readMarker(n.Note); return !ours }) {
		return refusedAlone(drafts, func(d draft) error {
			options := &gitlab.CreateMergeRequestDiscussionOptions{Body: &d.body, Position: g.position(d.at)}
			_, _, err := g.api.Discussions.CreateMergeRequestDiscussion(g.project, g.iid, options, within)
			return err
		})
	} else if err != nil {
		return nil, err
	}
	for _, leftover := range pending {
		if _, err := g.api.DraftNotes.DeleteDraftNote(g.project, g.iid, leftover.ID, within); err != nil {
			return nil, err
		}
	}
	refused, err := refusedAlone(drafts, func(d draft) error {
		options := &gitlab.CreateDraftNoteOptions{Note: &d.body, Position: g.position(d.at)}
		_, _, err := g.api.DraftNotes.CreateDraftNote(g.project, g.iid, options, within)
		return err
	})
	if err == nil && len(refused) < len(drafts) {
		_, err = g.api.DraftNotes.PublishAllDraftNotes(g.project, g.iid, within)
	}
	return refused, err
}

// say writes a note, since an open thread can block the merge.
func (g *gitLab) say(ctx context.Context, body string) error {
	_, _, err := g.api.Notes.CreateMergeRequestNote(g.project, g.iid, &gitlab.CreateMergeRequestNoteOptions{Body: &body}, gitlab.WithContext(ctx))
	if absent(err) {
		options := &gitlab.CreateMergeRequestDiscussionOptions{Body: &body}
		_, _, err = g.api.Discussions.CreateMergeRequestDiscussion(g.project, g.iid, options, gitlab.WithContext(ctx))
	}
	return err
}

func (g *gitLab) edit(ctx context.Context, c comment, body string) error {
	options := &gitlab.UpdateMergeRequestDiscussionNoteOptions{Body: &body}
	_, _, err := g.api.Discussions.UpdateMergeRequestDiscussionNote(g.project, g.iid, c.thread, c.id, options, gitlab.WithContext(ctx))
	return err
}

func (g *gitLab) resolve(ctx context.Context, c comment, resolved bool) (bool, error) {
	if c.resolved == resolved {
		return false, nil
	}
	options := &gitlab.ResolveMergeRequestDiscussionOptions{Resolved: &resolved}
	_, _, err := g.api.Discussions.ResolveMergeRequestDiscussion(g.project, g.iid, c.thread, options, gitlab.WithContext(ctx))
	return err == nil, err
}
