package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-github/v93/github"

	"github.com/tracecheck/tracecheck/internal/render"
)

const pageSize = 100

type gitHub struct {
	api         *github.Client
	graphQL     string
	owner, repo string
	number      int
	threads     map[int64]reviewThread // by first comment; read on first use
}

func newGitHub(t Target, via *http.Client) (*gitHub, error) {
	api, err := github.NewClient(github.WithHTTPClient(via), github.WithAuthToken(t.token), github.WithUserAgent(userAgent()),
		github.WithURLs(new(t.api+"/"), nil), github.WithDisableRateLimitCheck())
	owner, repo, _ := strings.Cut(t.Project, "/")
	return &gitHub{api: api, graphQL: t.graphQL, owner: owner, repo: repo, number: t.Number}, err
}

func (g *gitHub) head(ctx context.Context) (string, error) {
	pull, _, err := g.api.PullRequests.Get(ctx, g.owner, g.repo, g.number)
	return pull.GetHead().GetSHA(), err
}

func (g *gitHub) files(ctx context.Context) (files []file, err error) {
	for f, err := range g.api.PullRequests.ListFilesIter(ctx, g.owner, g.repo, g.number, &github.ListOptions{PerPage: pageSize}) {
		if err != nil {
			return nil, err
		}
		files = append(files, newFile(f.GetFilename(), f.GetPreviousFilename(), f.GetPatch()))
	}
	return files, nil
}

func (g *gitHub) comments(ctx context.Context) (all []comment, err error) {
	page := github.ListOptions{PerPage: pageSize}
	for c, err := range g.api.PullRequests.ListCommentsIter(ctx, g.owner, g.repo, g.number, &github.PullRequestListCommentsOptions{ListOptions: page}) {
		if err != nil {
			return nil, err
		}
		root := c.GetID()
		if c.GetInReplyTo() != 0 {
			root = c.GetInReplyTo()
		}
		all = append(all, comment{
			id: c.GetID(), thread: strconv.FormatInt(root, 10), body: c.GetBody(), inline: true,
			author: gitHubAccount(c.GetUser(), c.GetAuthorAssociation()),
		})
	}
	for c, err := range g.api.Issues.ListCommentsIter(ctx, g.owner, g.repo, g.number, &github.IssueListCommentsOptions{ListOptions: page}) {
		if err != nil {
			return nil, err
		}
		all = append(all, comment{
			id: c.GetID(), thread: fmt.Sprint("issue ", c.GetID()), body: c.GetBody(),
			author: gitHubAccount(c.GetUser(), c.GetAuthorAssociation()),
		})
	}
	return all, nil
}

func gitHubAccount(u *github.User, association string) account {
	login := u.GetLogin()
	return account{id: u.GetID(), login: login, association: association, bot: u.GetType() == "Bot" || strings.HasSuffix(login, "[bot]")}
}

// self asks GraphQL when REST will not say, as for a workflow's or an app's token.
func (g *gitHub) self(ctx context.Context) (string, error) {
	user, _, err := g.api.Users.Get(ctx, "")
	if !forbidden(err) && !absent(err) {
		return user.GetLogin(), err
	}
	var data struct{ Viewer struct{ Login string } }
	if err := g.query(ctx, `query { viewer { login } }`, variables{}, &data); err != nil || data.Viewer.Login == "" {
		return "", unlessRefused(err)
	}
	return strings.TrimSuffix(data.Viewer.Login, "[bot]") + "[bot]", nil
}

func (g *gitHub) canWrite(ctx context.Context, who account) (bool, error) {
	level, _, err := g.api.Repositories.GetPermissionLevel(ctx, g.owner, g.repo, who.login)
	switch {
	case absent(err):
		// GitHub answers for every person, so this is a server without the route.
		return slices.Contains([]string{"OWNER", "MEMBER", "COLLABORATOR"}, who.association), nil
	case forbidden(err):
		return who.association == "OWNER", nil
	}
	return slices.Contains([]string{"admin", "maintain", "write"}, level.GetPermission()), err
}

func (g *gitHub) suggestionTag(anchor) string { return "suggestion" }

func (g *gitHub) review(ctx context.Context, head string, drafts []draft) ([]draft, error) {
	var together []*github.DraftReviewComment
	var alone []draft // a review cannot hold a comment on a whole file
	for _, d := range drafts {
		if d.at.wholeFile() {
			alone = append(alone, d)
		} else {
			together = append(together, gitHubComment(d))
		}
	}
	if together != nil {
		_, _, err := g.api.PullRequests.CreateReview(ctx, g.owner, g.repo, g.number, &github.PullRequestReviewRequest{
			CommitID: &head, Event: new("COMMENT"), Comments: together,
			Body: new("Tracecheck has " + render.Count(len(together), "new finding") + "."),
		})
		if misplaced(err) {
			alone = drafts // one bad anchor fails them all, and GitHub does not say which
		} else if err != nil {
			return nil, err
		}
	}
	return refusedAlone(alone, func(d draft) error {
		c := gitHubComment(d)
		one := github.CreatePullRequestCommentRequest{
			CommitID: head, Path: d.at.path, Body: d.body, Line: c.Line, Side: c.Side, StartLine: c.StartLine, StartSide: c.StartSide,
		}
		if d.at.wholeFile() {
			one.SubjectType = new("file")
		}
		_, _, err := g.api.PullRequests.CreateComment(ctx, g.owner, g.repo, g.number, one)
		return err
	})
}

func gitHubComment(d draft) *github.DraftReviewComment {
	c := &github.DraftReviewComment{Path: &d.at.path, Body: &d.body}
	switch {
	case d.at.wholeFile():
	case d.at.last.new == 0:
		c.Line, c.Side = &d.at.last.old, new("LEFT")
	default:
		if c.Line, c.Side = &d.at.last.new, new("RIGHT"); d.at.first != d.at.last {
			c.StartLine, c.StartSide = &d.at.first.new, c.Side
		}
	}
	return c
}

func (g *gitHub) say(ctx context.Context, body string) error {
	_, _, err := g.api.Issues.CreateComment(ctx, g.owner, g.repo, g.number, github.IssueCommentRequest{Body: body})
	return err
}

func (g *gitHub) edit(ctx context.Context, c comment, body string) (err error) {
	if c.inline {
		_, _, err = g.api.PullRequests.UpdateComment(ctx, g.owner, g.repo, c.id, github.UpdatePullRequestCommentRequest{Body: body})
	} else {
		_, _, err = g.api.Issues.UpdateComment(ctx, g.owner, g.repo, c.id, github.IssueCommentRequest{Body: body})
	}
	return err
}

// unlessRefused drops the error of an optional request that the forge turned down.
func unlessRefused(err error) error {
	_, unsure := errors.AsType[lost](err)
	if _, answered := errors.AsType[*refusal](err); answered && !unsure {
		return nil
	}
	return err
}
