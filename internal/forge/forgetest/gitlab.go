package forgetest

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

func (s *Server) gitLabRoutes(handle router) {
	const request = " /api/v4/projects/42/merge_requests/7"
	handle("GET /api/v4/user", true, func(c call) { c.reply(http.StatusOK, gitLabUser(c.by)) })
	handle("GET /api/v4/projects/42/members/all/{id}", false, func(c call) {
		const reporter, developer = 20, 30
		if c.PathValue("id") == strconv.Itoa(accounts["maintainer"].id) {
			c.reply(http.StatusOK, object{"access_level": developer})
		} else {
			c.reply(http.StatusOK, object{"access_level": reporter})
		}
	})
	handle("GET"+request, false, func(c call) {
		refs := object{"base_sha": s.mergeBase(), "start_sha": s.commit("main"), "head_sha": s.commit("HEAD")}
		c.reply(http.StatusOK, object{"iid": 7, "sha": refs["head_sha"], "diff_refs": refs})
	})
	handle("GET"+request+"/diffs", false, func(c call) {
		var items []object
		for _, f := range s.changedFiles() {
			items = append(items, object{"old_path": f.oldPath, "new_path": f.path, "diff": f.patch})
		}
		s.page(c, items)
	})
	handle("GET"+request+"/discussions", false, func(c call) { s.page(c, s.discussions()) })
	handle("POST"+request+"/discussions", false, func(c call) { s.gitLabNote(c, false) })
	handle("POST"+request+"/notes", true, s.remark)
	handle("PUT"+request+"/discussions/{thread}/notes/{id}", false, func(c call) {
		n := s.find(c.PathValue("id"))
		if n != nil && fmt.Sprint("d", n.thread) != c.PathValue("thread") {
			n = nil
		}
		s.edit(c, n)
	})
	handle("PUT"+request+"/discussions/{thread}", false, func(c call) {
		var in struct{ Resolved bool }
		if n := s.find(strings.TrimPrefix(c.PathValue("thread"), "d")); n == nil || n.place == "" {
			c.refuse(http.StatusNotFound, "404 Not found")
		} else if c.decode(&in) {
			n.resolved = in.Resolved
			c.reply(http.StatusOK, object{"id": c.PathValue("thread")})
		}
	})
	s.draftRoutes(handle, request+"/draft_notes")
}

func (s *Server) draftRoutes(handle router, path string) {
	own := func(c call, n *note) bool { return n.draft && n.by.id == c.by.id }
	handle("POST"+path, true, func(c call) { s.gitLabNote(c, true) })
	handle("GET"+path, true, func(c call) {
		var items []object
		for _, n := range s.notes {
			if own(c, n) {
				items = append(items, object{"id": n.id, "note": n.body})
			}
		}
		s.page(c, items)
	})
	handle("DELETE"+path+"/{id}", true, func(c call) {
		s.notes = slices.DeleteFunc(s.notes, func(n *note) bool { return own(c, n) && strconv.Itoa(n.id) == c.PathValue("id") })
		c.w.WriteHeader(http.StatusNoContent)
	})
	handle("POST"+path+"/bulk_publish", true, func(c call) {
		for _, n := range s.notes {
			n.draft = n.draft && !own(c, n)
		}
		s.reviews++
		c.w.WriteHeader(http.StatusNoContent)
	})
}

func gitLabUser(a account) object { return object{"id": a.id, "username": a.login} }

func (s *Server) discussions() (items []object) {
	for _, first := range s.notes {
		if first.thread != first.id || first.draft {
			continue
		}
		var notes []object
		for _, n := range s.notes {
			if n.thread == first.id {
				notes = append(notes, object{"id": n.id, "body": n.body, "author": gitLabUser(n.by), "resolved": first.resolved})
			}
		}
		items = append(items, object{"id": fmt.Sprint("d", first.id), "notes": notes})
	}
	return items
}

type gitLabPosition struct {
	Type    string `json:"position_type"`
	Base    string `json:"base_sha"`
	Start   string `json:"start_sha"`
	Head    string `json:"head_sha"`
	OldPath string `json:"old_path"`
	NewPath string `json:"new_path"`
	OldLine int    `json:"old_line"`
	NewLine int    `json:"new_line"`
}

// gitLabPlace describes a position, or returns "" if GitLab would refuse it.
func (s *Server) gitLabPlace(p gitLabPosition) string {
	f, changed := s.changedFile(p.NewPath)
	switch {
	case !changed || p.OldPath != f.oldPath || p.Head != s.commit("HEAD") || p.Start != s.commit("main") || p.Base != s.mergeBase():
		return ""
	case p.Type == "file":
		return p.NewPath
	case p.Type != "text" || f.hunkOf(func(before, after int) bool { return before == p.OldLine && after == p.NewLine }) == 0:
		return ""
	case p.NewLine == 0:
		return fmt.Sprintf("%s:-%d", p.NewPath, p.OldLine)
	}
	return fmt.Sprintf("%s:%d", p.NewPath, p.NewLine)
}

func (s *Server) gitLabNote(c call, draft bool) {
	var in struct {
		Body, Note string
		Position   *gitLabPosition
	}
	if !c.decode(&in) {
		return
	}
	n := note{by: c.by, body: in.Body, draft: draft, inline: in.Position != nil}
	if draft {
		n.body = in.Note
	}
	if n.inline {
		n.place = s.gitLabPlace(*in.Position)
	}
	switch {
	case !fits(n.body) || n.inline && n.place == "":
		c.refuse(http.StatusBadRequest, `400 Bad request - Note {:line_code=>["must be a valid line code"]}`)
	case draft:
		c.reply(http.StatusCreated, object{"id": s.add(n).id})
	default:
		c.reply(http.StatusCreated, object{"id": fmt.Sprint("d", s.add(n).id)})
	}
}
