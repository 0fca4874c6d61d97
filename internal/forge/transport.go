package forge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tracecheck/tracecheck/internal/tasks"
)

const (
	// maxWait is how long one run waits for rate limits, in all.
	maxWait = 5 * time.Minute
	// replyTimeout is how long the forge has to start one reply.
	replyTimeout = time.Minute
	maxRedirects = 5
)

// refusal is a reply with an error status, from either forge.
type refusal struct {
	status  int
	request string
	message string
}

func (r *refusal) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s: %d %s", r.request, r.status, cmp.Or(r.message, http.StatusText(r.status))))
}

// errRateLimit is wrapped when a limit lasts longer than [maxWait].
var errRateLimit = errors.New("the rate limit is used up")

func refused(err error, statuses ...int) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && slices.Contains(statuses, r.status)
}

// absent reports whether the server lacks a route, or what it names.
func absent(err error) bool {
	return refused(err, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented)
}

// forbidden reports whether the token may not do that. GitHub can say so with 404.
func forbidden(err error) bool { return refused(err, http.StatusForbidden, http.StatusNotFound) }

// misplaced reports whether the forge would not take a comment as it was given.
func misplaced(err error) bool {
	return refused(err, http.StatusBadRequest, http.StatusUnprocessableEntity)
}

// lost is a request that may or may not have taken effect.
type lost struct{ error }

func (l lost) Unwrap() error { return l.error }

// transport waits out rate limits, and turns every other failure into a
// *refusal or a lost error. It is used by one goroutine.
type transport struct {
	next   http.RoundTripper
	tell   func(string)
	waited time.Duration
}

func newHTTPClient(tell func(string)) *http.Client {
	next := http.DefaultTransport.(*http.Transport).Clone()
	next.ResponseHeaderTimeout = replyTimeout
	return &http.Client{
		Transport: &transport{next: next, tell: tell},
		// A renamed repository redirects. The token must not follow to another host.
		CheckRedirect: func(req *http.Request, via []*http.Request) error {
			if first := via[0].URL; req.URL.Host != first.Host || req.URL.Scheme != first.Scheme || len(via) > maxRedirects {
				return fmt.Errorf("the API redirects to %s; name its own address", req.URL.Redacted())
			}
			return nil
		},
	}
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	var body []byte
	if req.Body != nil {
		var err error
		body, err = io.ReadAll(req.Body)
		if err := cmp.Or(err, req.Body.Close()); err != nil {
			return nil, err
		}
	}
	for {
		attempt := req.Clone(req.Context())
		if req.Body != nil && req.Body != http.NoBody {
			attempt.Body = io.NopCloser(strings.NewReader(string(body)))
		}
		resp, err := t.next.RoundTrip(attempt)
		if err != nil {
			return nil, lost{err}
		}
		if resp.StatusCode < http.StatusBadRequest {
			return resp, nil
		}
		r := readRefusal(req, resp)
		wait, limited := rateLimit(resp.Header, r)
		switch {
		case !limited && r.status >= http.StatusInternalServerError && r.status != http.StatusNotImplemented:
			return nil, lost{r}
		case !limited:
			return nil, r
		case wait > maxWait-t.waited:
			return nil, fmt.Errorf("%w for %s more; run this again then", errRateLimit, wait.Round(time.Second))
		}
		t.waited += wait
		t.tell(fmt.Sprintf("waiting %s for the rate limit", wait.Round(time.Second)))
		if err := tasks.Sleep(req.Context(), wait); err != nil {
			return nil, err
		}
	}
}

func readRefusal(req *http.Request, resp *http.Response) *refusal {
	defer resp.Body.Close()
	var reply struct{ Message, Error json.RawMessage }
	_ = json.NewDecoder(io.LimitReader(resp.Body, 64<<10)).Decode(&reply) // a proxy's page leaves only the status
	message := strings.Trim(cmp.Or(string(reply.Message), string(reply.Error)), `"`)
	message = strings.TrimPrefix(message, strconv.Itoa(resp.StatusCode)+" ")
	return &refusal{resp.StatusCode, req.Method + " " + req.URL.EscapedPath(), fmt.Sprintf("%.200s", message)}
}

// rateLimit says how long a refusal asks us to wait, if it is a rate limit.
func rateLimit(h http.Header, r *refusal) (time.Duration, bool) {
	if r.status != http.StatusForbidden && r.status != http.StatusTooManyRequests {
		return 0, false
	}
	if seconds, err := strconv.ParseUint(h.Get("Retry-After"), 10, 31); err == nil {
		return max(time.Duration(seconds)*time.Second, time.Second), true
	}
	for _, prefix := range []string{"X-RateLimit-", "RateLimit-"} {
		if reset, err := strconv.ParseInt(h.Get(prefix+"Reset"), 10, 64); err == nil && h.Get(prefix+"Remaining") == "0" {
			return max(time.Until(time.Unix(reset, 0)), time.Second), true
		}
	}
	// GitHub asks for a minute when it names no time.
	return time.Minute, r.status == http.StatusTooManyRequests || strings.Contains(strings.ToLower(r.message), "rate limit")
}
