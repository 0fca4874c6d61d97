package forgetest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

func (s *Server) gitHubRoutes(handle router) {
	const repo = " /api/v3/repos/team/app"
	handle("GET /api/v3/user", true, func(c call) {
		if c.by.bot {
			c.refuse(http.StatusForbidden, "Resource not accessible by integration")
		} else {
			c.reply(http.StatusOK, gitHubUser(c.by))
		}
	})
	handle("POST /api/graphql", true, s.graphQL)
	handle("GET"+repo+"/collaborators/{login}/permission", true, func(c call) {
		level := map[bool]string{true: "write", false: "read"}[accounts[c.PathValue("login")].pushes]
		c.reply(http.StatusOK, object{"permission": level})
	})
	handle("GET"+repo+"/pulls/7", false, func(c call) {
		c.reply(http.StatusOK, object{"number": 7, "state": "open", "head": object{"sha": s.commit("HEAD")}})
	})
	handle("GET"+repo+"/pulls/7/files", false, func(c call) {
		var items []object
		for _, f := range s.changedFiles() {
			item := object{"filename": f.path}
			if f.status == "R" {
				item["previous_filename"] = f.oldPath
			}
			if f.patch != "" {
				item["patch"] = strings.TrimSuffix(f.patch, "\n")
			}
			items = append(items, item)
		}
		s.page(c, items)
	})
	handle("GET"+repo+"/pulls/7/comments", false, func(c call) { s.page(c, s.gitHubComments(true)) })
	handle("GET"+repo+"/issues/7/comments", false, func(c call) { s.page(c, s.gitHubComments(false)) })
	handle("POST"+repo+"/pulls/7/reviews", false, s.gitHubReview)
	handle("POST"+repo+"/pulls/7/comments", false, func(c call) {
		var in gitHubComment
		if !c.decode(&in) {
			return
		}
		if place := s.gitHubPlace(in); place == "" || in.CommitID != s.commit("HEAD") {
			c.refuse(http.StatusUnprocessableEntity, "Validation Failed")
		} else {
			c.reply(http.StatusCreated, object{"id": s.add(note{by: c.by, body: in.Body, place: place, inline: true}).id})
		}
	})
	handle("POST"+repo+"/issues/7/comments", false, s.remark)
	for kind, inline := range map[string]bool{"pulls": true, "issues": false} {
		handle("PATCH"+repo+"/"+kind+"/comments/{id}", false, func(c call) {
			n := s.find(c.PathValue("id"))
			if n != nil && n.inline != inline {
				n = nil
			}
			s.edit(c, n)
		})
	}
}

// remark adds a comment that is on no line, on either forge.
func (s *Server) remark(c call) {
	var in struct{ Body string }
	switch {
	case !c.decode(&in):
	case !fits(in.Body):
		c.refuse(http.StatusUnprocessableEntity, "Validation Failed")
	default:
		c.reply(http.StatusCreated, object{"id": s.add(note{by: c.by, body: in.Body}).id})
	}
}

func gitHubUser(a account) object {
	return object{"id": a.id, "login": a.login, "type": map[bool]string{true: "Bot", false: "User"}[a.bot]}
}

func (s *Server) gitHubComments(inline bool) (items []object) {
	for _, n := range s.notes {
		if n.inline != inline || n.draft {
			continue
		}
		// A member of the organisation need not have write access.
		item := object{"id": n.id, "body": n.body, "user": gitHubUser(n.by), "author_association": "MEMBER"}
		if n.by.bot || s.minimal && !n.by.pushes {
			item["author_association"] = "NONE"
		}
		if n.thread != n.id {
			item["in_reply_to_id"] = n.thread
		}
		items = append(items, item)
	}
	return items
}

type gitHubComment struct {
	Path, Body, Side string
	Line             int
	StartLine        int    `json:"start_line"`
	StartSide        string `json:"start_side"`
	SubjectType      string `json:"subject_type"`
	CommitID         string `json:"commit_id"`
}

// gitHubPlace describes a comment's anchor, or returns "" if GitHub would refuse it.
func (s *Server) gitHubPlace(in gitHubComment) string {
	f, changed := s.changedFile(in.Path)
	hunkOf := func(side string, line int) int {
		return f.hunkOf(func(before, after int) bool {
			return line > 0 && (side == "LEFT" && before == line || side == "RIGHT" && after == line)
		})
	}
	switch hunk := hunkOf(cmp.Or(in.Side, "RIGHT"), in.Line); {
	case !changed || !fits(in.Body):
		return ""
	case in.SubjectType == "file":
		return in.Path
	case hunk == 0, in.StartLine != 0 && (in.StartLine >= in.Line || hunkOf(in.StartSide, in.StartLine) != hunk):
		return ""
	case in.Side == "LEFT":
		return fmt.Sprintf("%s:-%d", in.Path, in.Line)
	case in.StartLine != 0:
		return fmt.Sprintf("%s:%d-%d", in.Path, in.StartLine, in.Line)
	}
	return fmt.Sprintf("%s:%d", in.Path, in.Line)
}

func (s *Server) gitHubReview(c call) {
	var in struct {
		CommitID    string `json:"commit_id"`
		Event, Body string
		Comments    []gitHubComment
	}
	if !c.decode(&in) {
		return
	}
	if in.CommitID != s.commit("HEAD") || !fits(in.Body) ||
		slices.ContainsFunc(in.Comments, func(one gitHubComment) bool { return one.SubjectType != "" || s.gitHubPlace(one) == "" }) {
		c.refuse(http.StatusUnprocessableEntity, "Unprocessable Entity")
		return
	}
	for _, one := range in.Comments {
		s.add(note{by: c.by, body: one.Body, place: s.gitHubPlace(one), inline: true, draft: in.Event != "COMMENT"})
	}
	s.reviews++
	c.reply(http.StatusOK, object{"id": s.reviews})
}

// graphQL knows an operation by a word in it.
func (s *Server) graphQL(c call) {
	var in struct {
		Query     string
		Variables struct{ ID, After string }
	}
	if !c.decode(&in) {
		return
	}
	answer := func(data object) { c.reply(http.StatusOK, object{"data": data}) }
	switch thread := s.find(strings.TrimPrefix(in.Variables.ID, "thread-")); {
	case strings.Contains(in.Query, "viewer"):
		answer(object{"viewer": object{"login": c.by.login}})
	case strings.Contains(in.Query, "reviewThreads"):
		var nodes []object
		for _, n := range s.notes {
			if n.place != "" {
				nodes = append(nodes, object{
					"id": fmt.Sprint("thread-", n.id), "isResolved": n.resolved, "comments": object{"nodes": []object{{"databaseId": n.id}}},
				})
			}
		}
		from, _ := strconv.Atoi(in.Variables.After)
		to := min(from+cmp.Or(s.pageCap, 100), len(nodes))
		threads := object{"nodes": nodes[from:to], "pageInfo": object{"hasNextPage": to < len(nodes), "endCursor": strconv.Itoa(to)}}
		answer(object{"repository": object{"pullRequest": object{"reviewThreads": threads}}})
	case thread != nil && c.by.pushes:
		thread.resolved = !strings.Contains(in.Query, "unresolveReviewThread")
		answer(object{})
	default:
		c.reply(http.StatusOK, object{"errors": []object{{"type": "FORBIDDEN", "message": "Resource not accessible by integration"}}})
	}
}
