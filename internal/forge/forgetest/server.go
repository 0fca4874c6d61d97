// Package forgetest is a loopback GitHub and GitLab with one request, number 7,
// whose diff comes from a real Git repository. It refuses what their docs say
// that they refuse. It has never been compared with the real ones.
//
// GitHub is at /api/v3, for the repository team/app, and GitLab at /api/v4, for
// project 42. A token is the name of an account; see [accounts].
package forgetest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

type account struct {
	id     int
	login  string
	bot    bool
	pushes bool // it has write access to the code
	mute   bool // its token may only read
}

// accounts is keyed by token.
var accounts = map[string]account{
	"bot":        {id: 1, login: "github-actions[bot]", bot: true},
	"read-only":  {id: 1, login: "github-actions[bot]", bot: true, mute: true},
	"other-bot":  {id: 2, login: "other[bot]", bot: true},
	"maintainer": {id: 3, login: "maintainer", pushes: true},
	"visitor":    {id: 4, login: "visitor"},
}

// note is a comment on either forge.
type note struct {
	id, thread int
	by         account
	body       string
	place      string // "" unless it starts a thread on the diff
	inline     bool
	draft      bool
	resolved   bool
}

// fault answers the next requests that match it with a status.
type fault struct {
	request string // the method and the end of the path
	kind    string
	times   int
}

// Server is the two forges. Its zero value needs only Repo.
type Server struct {
	// Repo has the request's target in its branch main, and its head in HEAD.
	Repo string

	mu       sync.Mutex
	notes    []*note
	lastID   int
	reviews  int
	writes   int
	faults   []*fault
	notUntil time.Time // when a rate limit ends
	// effects lists what a real forge would have done on reading a body, and any
	// request that came before a rate limit's end.
	effects []string
	minimal bool
	pageCap int
}

// call is one request from a known account.
type call struct {
	w http.ResponseWriter
	*http.Request
	by account
}

func (c call) reply(status int, value any) {
	c.w.Header().Set("Content-Type", "application/json")
	c.w.WriteHeader(status)
	_ = json.NewEncoder(c.w).Encode(value) // the client may have left
}

type object = map[string]any

func (c call) refuse(status int, message string) { c.reply(status, object{"message": message}) }

func (c call) decode(into any) bool {
	err := json.NewDecoder(c.Body).Decode(into)
	if err != nil {
		c.refuse(http.StatusBadRequest, "Problems parsing JSON")
	}
	return err == nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	token := r.Header.Get("Private-Token") + strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	by, known := accounts[token]
	c, writing := call{w, r, by}, r.Method != http.MethodGet && !strings.HasSuffix(r.URL.Path, "/graphql")
	if strings.HasPrefix(r.URL.Path, "/api/v4/") && by.bot {
		c.by.login = fmt.Sprintf("project_42_bot_%d", by.id)
	}
	if time.Now().Before(s.notUntil) {
		s.effects = append(s.effects, "a request during a rate limit")
	}
	switch {
	case !known:
		c.refuse(http.StatusUnauthorized, "Bad credentials")
	case writing && by.mute:
		c.refuse(http.StatusForbidden, "Resource not accessible by integration")
	case s.misbehave(c):
	default:
		if writing {
			s.writes++
		}
		s.route(c)
	}
}

func (s *Server) route(c call) {
	mux := http.NewServeMux()
	handle := func(pattern string, optional bool, serve func(call)) {
		if !optional || !s.minimal {
			mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { serve(call{w, r, c.by}) })
		}
	}
	s.gitHubRoutes(handle)
	s.gitLabRoutes(handle)
	handle("/", false, func(c call) { c.refuse(http.StatusNotFound, "Not Found") })
	mux.ServeHTTP(c.w, c.Request)
}

// router adds a route. A minimal server lacks the optional ones.
type router func(pattern string, optional bool, serve func(call))

// discard swallows the reply to a request that takes effect all the same.
type discard struct{}

func (discard) Header() http.Header         { return http.Header{} }
func (discard) Write(p []byte) (int, error) { return len(p), nil }
func (discard) WriteHeader(int)             {}

func (s *Server) misbehave(c call) bool {
	i := slices.IndexFunc(s.faults, func(f *fault) bool {
		method, suffix, _ := strings.Cut(f.request, " ")
		return f.times > 0 && c.Method == method && strings.HasSuffix(c.URL.Path, suffix)
	})
	if i < 0 {
		return false
	}
	s.faults[i].times--
	switch header, kind := c.w.Header(), s.faults[i].kind; kind {
	case "retry-after":
		s.notUntil = time.Now().Add(time.Second)
		header.Set("Retry-After", "1")
		c.refuse(http.StatusTooManyRequests, "Retry later")
	case "reset", "exhausted":
		reset := time.Now().Add(time.Hour).Unix()
		if kind == "reset" {
			reset = time.Now().Unix() + 1
			s.notUntil = time.Unix(reset, 0)
		}
		header.Set("X-RateLimit-Remaining", "0")
		header.Set("X-RateLimit-Reset", strconv.FormatInt(reset, 10))
		c.refuse(http.StatusForbidden, "API rate limit exceeded")
	case "lost":
		s.route(call{discard{}, c.Request, c.by})
		c.refuse(http.StatusBadGateway, "Bad Gateway")
	default:
		status, _ := strconv.Atoi(kind)
		c.refuse(status, http.StatusText(status))
	}
	return true
}

// page answers with one page of items, and both forges' links to the next.
func (s *Server) page(c call, items []object) {
	query := c.URL.Query()
	number, _ := strconv.Atoi(query.Get("page"))
	size, _ := strconv.Atoi(query.Get("per_page"))
	if number, size = max(number, 1), min(size, 100); size < 1 {
		size = 20
	}
	if s.pageCap > 0 {
		size = min(size, s.pageCap)
	}
	if number*size < len(items) {
		query.Set("page", strconv.Itoa(number+1))
		c.w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, c.Host, c.URL.Path, query.Encode()))
		c.w.Header().Set("X-Next-Page", strconv.Itoa(number+1))
	}
	c.reply(http.StatusOK, append([]object{}, items[min((number-1)*size, len(items)):min(number*size, len(items))]...))
}

func (s *Server) add(n note) *note {
	s.lastID++
	if n.id = s.lastID; n.thread == 0 {
		n.thread = n.id
	}
	s.notes = append(s.notes, &n)
	s.render(&n)
	return &n
}

// find returns the note with that id, or nil.
func (s *Server) find(id string) *note {
	for _, n := range s.notes {
		if strconv.Itoa(n.id) == id {
			return n
		}
	}
	return nil
}

// maxBody is GitHub's limit, in characters.
const maxBody = 65536

func fits(body string) bool { return strings.TrimSpace(body) != "" && len([]rune(body)) <= maxBody }

// edit serves both forges' routes for changing a body.
func (s *Server) edit(c call, n *note) {
	var in struct{ Body string }
	switch {
	case n == nil || n.draft:
		c.refuse(http.StatusNotFound, "Not Found")
	case !c.decode(&in):
	case n.by.id != c.by.id:
		c.refuse(http.StatusForbidden, "Forbidden")
	case !fits(in.Body):
		c.refuse(http.StatusUnprocessableEntity, "Validation Failed")
	default:
		n.body = in.Body
		s.render(n)
		c.reply(http.StatusOK, object{"id": n.id, "body": n.body})
	}
}
