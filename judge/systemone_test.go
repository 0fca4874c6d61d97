package judge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tracecheck/tracecheck/internal/provider"
)

const (
	testKey = "test-" + "key-never-shown"
	source  = "a < b && private_source"

	// goodReply has the quirks of real ones: keys out of order, a sum of 0.99,
	// a score off its mean, a bare 0 and fields that we do not know.
	goodReply = `{"id":"gen-1","provider":"TypeSafe","model":"typesafe/jev-1.14-20261014","answers":{
		"leak":{"type":"noul","noul":0.12},
		"kind":{"type":"choice","choice":"wrong","confidence":0.56,"probabilities":{"fine":0.25,"unsure":0.04,"wrong":0.7}},
		"size":{"type":"score","score":1.62,"confidence":0.4,"legend":{"0":"s","1":"m","2":"l"},"probabilities":{"0":0,"1":0.4,"2":0.6}}},
		"usage":{"input_tokens":500,"output_tokens":60,"cost":2.1e-05}}`
)

var threeQuestions = Request{State: struct{ Z, A string }{source, "second"}, Questions: Questions{
	Noul("leak", "Leak?", "y", "n"),
	Choice("kind", "Kind?", Option{"wrong", "w"}, Option{"fine", "f"}, Option{"unsure", "u"}),
	Score("size", "Size?", "s", "m", "l"),
}}

// serve starts a loopback server, and returns a judge of it that retries
// without waiting, and the count of requests. Pairs of env add variables.
func serve(t *testing.T, choice string, handler http.HandlerFunc, env ...string) (Judge, *atomic.Int32) {
	t.Helper()
	count := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		count.Add(1)
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	env = append([]string{"TYPESAFE_BASE_URL", server.URL + "/", "TYPESAFE_API_KEY", testKey,
		"TRACECHECK_CHAT_BASE_URL", server.URL + "/v1", "TRACECHECK_CHAT_MODEL", "tiny"}, env...)
	selection, err := Select(choice, variables(env...), Defaults{})
	if err != nil {
		t.Fatal(err)
	}
	switch j := selection.Judge.(type) {
	case systemOne:
		j.FirstWait = time.Millisecond
	case *chat:
		j.model.FirstWait = time.Millisecond
	}
	return selection.Judge, count
}

func variables(pairs ...string) func(string) string {
	env := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		env[pairs[i]] = pairs[i+1]
	}
	return func(name string) string { return env[name] }
}

func respond(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestRequestKeepsItsOrderAndReplyIsRead(t *testing.T) {
	j, _ := serve(t, "auto", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		want := `{"model":"jev-latest","state":{"Z":"` + source + `","A":"second"},"questions":{` +
			`"leak":{"type":"noul","instructions":"Leak?","criteria":{"true":"y","false":"n"}},` +
			`"kind":{"type":"choice","instructions":"Kind?","criteria":{"wrong":"w","fine":"f","unsure":"u"}},` +
			`"size":{"type":"score","instructions":"Size?","criteria":["s","m","l"]}}}`
		if string(body) != want || r.URL.Path != "/v1/systemone" || r.Header.Get("Authorization") != "Bearer "+testKey || r.UserAgent() != "tracecheck" {
			t.Errorf("%s %v\n%s", r.URL, r.Header, body)
		}
		fmt.Fprint(w, goodReply)
	})
	reply, err := j.Ask(t.Context(), threeQuestions)
	if err != nil {
		t.Fatal(err)
	}
	reply.Usage.ElapsedMs = 0
	kind := reply.Answers["kind"]
	if kind.Probability() != 0.7 || *kind.Confidence != 0.56 || reply.Answers["leak"].Probability() != 0.12 ||
		*reply.Answers["size"].Score != 1.62 || reply.Usage != (Usage{500, 60, 1, 0, 2.1e-05}) {
		t.Errorf("got %+v", reply)
	}
}

func TestReplyValidation(t *testing.T) {
	for _, c := range []struct {
		name, old, new string
		ok             bool
	}{
		{"sum of 1.02", `"wrong":0.7`, `"wrong":0.73`, true},
		{"near tie", `"fine":0.25,"unsure":0.04,"wrong":0.7`, `"fine":0.48,"unsure":0.05,"wrong":0.47`, true},
		{"no confidence", `"confidence":0.56,`, ``, true},
		{"score without probabilities", `,"probabilities":{"0":0,"1":0.4,"2":0.6}`, ``, true},
		{"no usage", `"usage"`, `"other"`, true},
		{"missing answer", `"leak"`, `"lake"`, false},
		{"missing number", `"noul":0.12`, `"p":0.12`, false},
		{"null probability", `"0":0,`, `"0":null,`, false},
		{"noul over 1", `0.12`, `12`, false},
		{"wrong type", `"type":"noul"`, `"type":"score"`, false},
		{"invented option", `"choice":"wrong"`, `"choice":"` + source + `"`, false},
		{"extra option", `"fine":0.25`, `"fine":0.25,"more":0`, false},
		{"not the likeliest", `"choice":"wrong"`, `"choice":"fine"`, false},
		{"sum of 0.9", `"wrong":0.7`, `"wrong":0.61`, false},
		{"score past its levels", `1.62`, `2.5`, false},
		{"no model", `"model"`, `"name"`, false},
		{"not JSON", `{"id"`, source, false},
		{"oversized", `gen-1`, strings.Repeat("x", provider.MaxReplyBytes), false},
	} {
		j, count := serve(t, "jev", respond(200, strings.Replace(goodReply, c.old, c.new, 1)))
		reply, err := j.Ask(t.Context(), threeQuestions)
		if c.ok && (err != nil || reply.Usage.InputTokens == 0 || reply.Usage.Cost == 0 || reply.Answers["kind"].Confidence == nil) {
			t.Errorf("%s: %+v, %v", c.name, reply, err)
		}
		if !c.ok && (!errors.Is(err, ErrInvalidReply) || strings.Contains(err.Error(), source) || count.Load() != 1) {
			t.Errorf("%s: %v after %d requests", c.name, err, count.Load())
		}
	}
}

// The bodies are in the shapes that providers are recorded or reported to use.
func TestFailures(t *testing.T) {
	one := Request{threeQuestions.State, threeQuestions.Questions[:1]}
	for _, c := range []struct {
		handler  http.HandlerFunc
		is       error
		says     string
		requests int32
	}{
		{respond(400, `{"detail":{"error_type":"max_tokens_exceeded"}}`), ErrTooLong, "send less", 1},
		{respond(400, `{"error":{"code":400,"message":"HTTP 400: {\"detail\":{\"error_type\":\"max_tokens_exceeded\"}}"}}`), ErrTooLong, "", 1},
		{respond(400, `{"error":"the input exceeds the context length"}`), ErrTooLong, "JEV_TOKEN_BUDGET", 1},
		{respond(413, `{"error":{"code":413,"message":"too big"}}`), ErrTooLong, "", 1},
		{respond(400, `{"detail":{"error_type":"api_usage_error","message":"Unknown model: x"}}`, "X-Typesafe-Request-Id", "req_1"), nil, "req_1); check JEV_MODEL", 1},
		{respond(422, `{"detail":[{"type":"x","msg":"bad","input":"max_tokens_exceeded `+source+`"}]}`), nil, "request's form", 1},
		{respond(401, `{"detail":{"error_type":"authentication_error","message":"`+testKey+`"}}`), ErrUnauthorized, "check TYPESAFE_API_KEY", 1},
		{respond(403, `{"detail":{"error_type":"authentication_error"}}`), ErrUnauthorized, "", 1},
		{respond(402, `{"detail":{"error_type":"billing_error"}}`), ErrNoCredit, "", 1},
		{respond(403, `<!DOCTYPE html><p>authentication`, "Cf-Ray", "9a-AMS"), ErrBlocked, "cf-ray 9a-AMS", 1},
		{respond(403, `{"error":{"code":403,"message":"HTTP 403: <!DOCTYPE html>"}}`), ErrBlocked, "", 1},
		{respond(404, `404 page not found`), nil, "check TYPESAFE_BASE_URL", 1},
		{respond(307, ``, "Location", "/elsewhere"), nil, "redirect", 1},
		{respond(501, ``), nil, "--judge chat", 1},
		{respond(529, source), nil, "after 3 attempts", 3},
		{respond(429, ``, "Retry-After-Ms", "1", "Retry-After", "60"), nil, "JEV_CONCURRENCY", 6},
		{respond(429, ``, "Retry-After", "1e300"), nil, "asks for a wait", 1},
		{respond(503, ``, "Retry-After", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)), nil, "asks for a wait", 1},
		{func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, nil, "cannot reach", 3},
	} {
		j, count := serve(t, "jev", c.handler)
		_, err := j.Ask(t.Context(), one)
		if err == nil || c.is != nil && !errors.Is(err, c.is) || !strings.Contains(err.Error(), c.says) || count.Load() != c.requests ||
			strings.Contains(err.Error(), source) || strings.Contains(err.Error(), testKey) {
			t.Errorf("want %v, %q, %d requests; got %v after %d", c.is, c.says, c.requests, err, count.Load())
		}
	}
}

func TestRetrySucceedsAndCountsOnce(t *testing.T) {
	j, count := serve(t, "jev", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-TypeSafe-Retry-Count") != "2" {
			w.WriteHeader(http.StatusBadGateway)
		}
		fmt.Fprint(w, goodReply)
	})
	if reply, err := j.Ask(t.Context(), threeQuestions); err != nil || reply.Usage.Requests != 1 || count.Load() != 3 {
		t.Errorf("%+v, %v after %d", reply.Usage, err, count.Load())
	}
}

func TestNothingIsSentAfterARefusedKey(t *testing.T) {
	for status, want := range map[int]error{401: ErrUnauthorized, 402: ErrNoCredit} {
		j, count := serve(t, "jev", respond(status, ""), "JEV_CONCURRENCY", "2")
		var asks sync.WaitGroup
		for range 12 {
			asks.Go(func() {
				if _, err := j.Ask(t.Context(), threeQuestions); !errors.Is(err, want) {
					t.Errorf("got %v, want %v", err, want)
				}
			})
		}
		if asks.Wait(); count.Load() > 2 {
			t.Errorf("%d: %d requests, more than can be in flight at once", status, count.Load())
		}
	}
}

func TestTimeoutNamesItsLimit(t *testing.T) {
	j, _ := serve(t, "jev", func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}, "JEV_TIMEOUT_MS", "20")
	if _, err := j.Ask(t.Context(), threeQuestions); err == nil || !strings.Contains(err.Error(), "within 20ms; raise JEV_TIMEOUT_MS") {
		t.Error(err)
	}
}

func TestCancelStopsTheRetries(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	j, count := serve(t, "jev", func(w http.ResponseWriter, r *http.Request) {
		respond(503, "", "Retry-After", "9")(w, r)
		time.AfterFunc(10*time.Millisecond, cancel)
	})
	if _, err := j.Ask(ctx, threeQuestions); !errors.Is(err, context.Canceled) || count.Load() != 1 {
		t.Errorf("%v after %d requests", err, count.Load())
	}
}

func TestSplitting(t *testing.T) {
	r := Request{State: source}
	for i := range 76 {
		r.Questions = append(r.Questions, Noul(fmt.Sprint("q", i), "Is it?", "y", "n"))
	}
	for _, c := range []struct{ takes, sent, answered int }{{100, 2, 2}, {20, 6, 4}, {0, 7, 0}} {
		j, count := serve(t, "jev", func(w http.ResponseWriter, r *http.Request) {
			var req struct{ Questions map[string]json.RawMessage }
			if err := json.NewDecoder(r.Body).Decode(&req); err != nil || len(req.Questions) > c.takes {
				respond(400, `{"detail":{"error_type":"max_tokens_exceeded"}}`)(w, r)
				return
			}
			for id := range req.Questions {
				req.Questions[id] = json.RawMessage(`{"type":"noul","noul":1}`)
			}
			answers, _ := json.Marshal(req.Questions)
			fmt.Fprintf(w, `{"model":"m","answers":%s}`, answers)
		})
		reply, err := j.Ask(t.Context(), r)
		if int(count.Load()) != c.sent || reply.Usage.Requests != c.answered ||
			c.answered > 0 && len(reply.Answers) != 76 || c.answered == 0 && !errors.Is(err, ErrTooLong) {
			t.Errorf("%+v: %d sent, %d answers, %+v, %v", c, count.Load(), len(reply.Answers), reply.Usage, err)
		}
	}
}

func TestLocalServer(t *testing.T) {
	body := strings.NewReplacer("typesafe/jev-1.14-20261014", "english", `"cost":2.1e-05`, `"truncated":true`, "0.56", "0.3").Replace(goodReply)
	j, count := serve(t, "auto", func(w http.ResponseWriter, r *http.Request) {
		if _, sent := r.Header["Authorization"]; sent {
			t.Error("a key was sent")
		}
		fmt.Fprint(w, body)
	}, "TYPESAFE_API_KEY", "", "JEV_TOKEN_BUDGET", "600")
	reply, err := j.Ask(t.Context(), threeQuestions)
	if err != nil || !reply.Truncated || reply.Usage.Cost != 0 || *reply.Answers["kind"].Confidence != 0.55 {
		t.Errorf("%+v, %v", reply, err)
	}
	if _, err = j.Ask(t.Context(), Request{strings.Repeat("x", 2000), threeQuestions.Questions}); !errors.Is(err, ErrTooLong) || count.Load() != 1 {
		t.Errorf("over the budget: %v after %d requests", err, count.Load())
	}
}

func TestMalformedRequestsAreNotSent(t *testing.T) {
	j, count := serve(t, "jev", respond(200, goodReply))
	q := threeQuestions.Questions[0]
	for _, r := range []Request{
		{nil, Questions{q}}, {source, nil}, {source, Questions{q, q}}, {source, Questions{Score("s", "Size?", "one")}},
		{source, Questions{Choice("c", "Kind?", Option{"a", ""}, Option{"a", ""})}},
	} {
		if _, err := j.Ask(t.Context(), r); err == nil || count.Load() != 0 {
			t.Errorf("%+v: %v", r, err)
		}
	}
}

func TestScoreConfidence(t *testing.T) {
	// The spread about level 2 is 0.3, and that of a uniform answer is 1.
	a := Score("s", "Size?", "a", "b", "c", "d").Answer(0, 0.1, 0.7, 0.2)
	if *a.Score != 2.1 || *a.Confidence != 0.7 {
		t.Errorf("score %v, confidence %v", *a.Score, *a.Confidence)
	}
}

func FuzzParseReply(f *testing.F) {
	f.Add([]byte(goodReply))
	f.Add([]byte(`{"model":"m","answers":{"leak":null},"usage":{"truncated":[]}}`))
	f.Add([]byte(strings.Replace(goodReply, `"cost"`, `"truncated":{},"cost"`, 1)))
	f.Fuzz(func(t *testing.T, data []byte) {
		reply, err := parseReply(data, threeQuestions, jevPrice)
		if err != nil {
			return
		}
		kind, size := reply.Answers["kind"], reply.Answers["size"]
		if !within(reply.Answers["leak"].Noul, 1) || !within(kind.Confidence, 1) || kind.Probability() < 0.3 ||
			!within(size.Score, 2) || !within(size.Confidence, 1) || reply.Usage.Cost < 0 || math.IsInf(reply.Usage.Cost, 0) {
			t.Errorf("accepted %+v", reply)
		}
	})
}
