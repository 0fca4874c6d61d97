package forge

import (
	"context"
	"net/http"
)

// Threads exist only in GitHub's GraphQL API.

type variables struct {
	Owner  string `json:"owner,omitempty"`
	Repo   string `json:"repo,omitempty"`
	Number int    `json:"number,omitempty"`
	After  string `json:"after,omitempty"`
	ID     string `json:"id,omitempty"`
}

// query makes a *refusal of the errors that GraphQL sends with status 200.
func (g *gitHub) query(ctx context.Context, text string, vars variables, data any) error {
	req, err := g.api.NewRequest(ctx, http.MethodPost, g.graphQL, struct {
		Query     string    `json:"query"`
		Variables variables `json:"variables"`
	}{text, vars})
	if err != nil {
		return err
	}
	reply := struct {
		Data   any
		Errors []struct{ Message string }
	}{Data: data}
	if _, err := g.api.Do(req, &reply); err != nil || len(reply.Errors) == 0 {
		return err
	}
	return &refusal{http.StatusOK, "GraphQL", reply.Errors[0].Message}
}

type reviewThread struct {
	ID         string
	IsResolved bool
	Comments   struct{ Nodes []struct{ DatabaseID int64 } }
}

const threadsQuery = `query($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      nodes { id isResolved comments(first: 1) { nodes { databaseId } } }
      pageInfo { hasNextPage endCursor }
} } } }`

func (g *gitHub) readThreads(ctx context.Context) error {
	g.threads = map[int64]reviewThread{}
	for vars := (variables{Owner: g.owner, Repo: g.repo, Number: g.number}); ; {
		var data struct {
			Repository struct {
				PullRequest struct {
					ReviewThreads struct {
						Nodes    []reviewThread
						PageInfo struct {
							HasNextPage bool
							EndCursor   string
						}
					}
				}
			}
		}
		if err := g.query(ctx, threadsQuery, vars, &data); err != nil {
			return err
		}
		page := data.Repository.PullRequest.ReviewThreads
		for _, t := range page.Nodes {
			for _, first := range t.Comments.Nodes {
				g.threads[first.DatabaseID] = t
			}
		}
		if !page.PageInfo.HasNextPage || page.PageInfo.EndCursor == vars.After {
			return nil
		}
		vars.After = page.PageInfo.EndCursor
	}
}

func (g *gitHub) resolve(ctx context.Context, c comment, resolved bool) (bool, error) {
	if g.threads == nil {
		if err := g.readThreads(ctx); err != nil {
			return false, err
		}
	}
	thread, ok := g.threads[c.id]
	if !ok || thread.IsResolved == resolved {
		return false, nil
	}
	mutation := "resolveReviewThread"
	if !resolved {
		mutation = "unresolveReviewThread"
	}
	err := g.query(ctx, `mutation($id: ID!) { `+mutation+`(input: {threadId: $id}) { thread { id } } }`, variables{ID: thread.ID}, nil)
	return err == nil, err
}
