package provider

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

var (
	errLimited = errors.New("rate limited")
	errDown    = errors.New("unreachable or overloaded")
	errForm    = errors.New("the request's form was refused")
	errNoModel = errors.New("no such model")
)

// rejection is a server's failure, with its own words for matching.
type rejection struct {
	error
	status int
	said   words
}

func (r *rejection) Unwrap() error { return r.error }

// words is lower-case text from a server. It is for matching, never for showing.
type words string

func (w words) has(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(string(w), p) })
}

func (w words) badKey() bool {
	return w.has("api key not valid", "api_key_invalid", "api key expired", "pass a valid api key", "invalid_api_key")
}

// noCredit does not go by "quota" or "billing", which Gemini says of a passing limit.
func (w words) noCredit() bool {
	return w.has("insufficient_quota", "credit balance", "api usage limits", "spend limit", "spend_limit", "spending cap", "billing_hard_limit")
}

func (w words) tooLong() bool {
	return w.has("max_tokens_exceeded", "context length", "context_length", "context size", "context window", "too long", "too many tokens", "exceeds")
}

func (w words) noModel() bool {
	return w.has("model_not_found", "unknown model", "invalid model", "not a valid model", "no such model") ||
		w.has("model") && w.has("not found", "does not exist")
}

// explain gives the cause of a failed reply in our words, with the remedy.
func (e *Endpoint) explain(status int, header http.Header, said words) error {
	refused := status == http.StatusBadRequest || status == http.StatusUnprocessableEntity
	where := fmt.Sprintf("HTTP %d from %s", status, e.URL)
	if id := identifier(header, "X-Typesafe-Request-Id", "X-Generation-Id", "Request-Id", "X-Request-Id"); id != "" {
		where += ", request " + id
	}
	who, names := "the "+e.Role, e.Variables

	switch {
	case status == http.StatusForbidden && said.has("<!doctype html", "<html", "error code: 10"):
		if ray := identifier(header, "Cf-Ray"); ray != "" {
			where += ", cf-ray " + ray
		}
		return fail(ErrBlocked, "a firewall in front of %s blocked the request (%s); the key is not at fault: "+
			"some source text sets it off every time, so exclude that file or use a local %s", who, where, e.Role)
	case status == http.StatusUnauthorized, status == http.StatusForbidden && said.has("authentication", "api key"), refused && said.badKey():
		if e.Key == "" {
			return fail(ErrUnauthorized, "%s refused the API key (%s): none was sent; set %s", who, where, names.Key)
		}
		return fail(ErrUnauthorized, "%s refused the API key (%s); check %s", who, where, names.Key)
	case status == http.StatusPaymentRequired && said.has("openrouter_in_flight_budget"):
		return fail(errLimited, "%s's balance does not cover the requests in flight (%s); add credit, or lower %s", who, where, names.Concurrency)
	case status == http.StatusPaymentRequired, status/100 == 4 && said.noCredit():
		return fail(ErrNoCredit, "%s's account has no credit (%s); add credit to the account behind %s, or raise its spending limit", who, where, names.Key)
	case status == http.StatusRequestEntityTooLarge, refused && said.tooLong(), status == http.StatusTooManyRequests && said.has("request too large"):
		return fail(ErrTooLong, "the evidence is too long for %s (%s); send less, or set %s to what the model takes", who, where, names.Budget)
	case refused && said.noModel(), status == http.StatusNotFound && said.has("model"):
		return fail(errNoModel, "%s does not serve the model %q here (%s); check %s", who, e.Model, where, names.Model)
	case refused:
		return fail(errForm, "%s refused the request's form (%s); check that %s serves %s", who, where, names.URL, e.Route)
	case status/100 == 3:
		return fmt.Errorf("%s redirects elsewhere (%s), and neither key nor code follows a redirect; set %s to the final address", who, where, names.URL)
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		return fmt.Errorf("%s has no %s (%s); check %s", who, e.Route, where, names.URL)
	case status == http.StatusNotImplemented && e.Route == SystemOneRoute:
		return fmt.Errorf("the model cannot answer at %s (%s); load a decision model, or use --judge chat for a chat model", e.Route, where)
	case status == http.StatusTooManyRequests:
		return fail(errLimited, "%s is limiting the rate of requests (%s); try later, or lower %s", who, where, names.Concurrency)
	case status == http.StatusRequestTimeout, status >= 500 && status != http.StatusNotImplemented:
		return fail(errDown, "%s is down or overloaded (%s); try later", who, where)
	}
	return fmt.Errorf("%s refused the request (%s); check %s and the permissions of %s", who, where, names.URL, names.Key)
}

// SystemOneRoute is where a decision model answers.
const SystemOneRoute = "/v1/systemone"

// Invalid reports a successful reply that is not of the endpoint's protocol.
func (e *Endpoint) Invalid(why string) error {
	return fail(ErrMalformed, "the %s's reply is invalid: %s; check that %s serves %s and that %s suits it",
		e.Role, why, e.Variables.URL, e.Route, e.Variables.Model)
}

// embeddedFailure returns the status and body of an error that came inside a
// successful reply, as OpenRouter's do once a provider has begun. Without one,
// it returns 0 and the whole body.
func embeddedFailure(body []byte) (status int, rest []byte) {
	type part struct{ Error *json.RawMessage }
	var wire struct {
		part
		Choices []part
	}
	_ = json.Unmarshal(body, &wire) // the protocol's reader reports a bad shape
	for _, p := range append(wire.Choices, wire.part) {
		if p.Error == nil || len(*p.Error) <= len("false") {
			continue
		}
		var coded struct{ Code int }
		if _ = json.Unmarshal(*p.Error, &coded); coded.Code < 400 || coded.Code > 599 {
			coded.Code = http.StatusBadGateway
		}
		return coded.Code, *p.Error
	}
	return 0, body
}

// spoken lists the keys of an error body under which a server speaks for itself.
var spoken = []string{"detail", "details", "error", "error_code", "error_type", "message", "msg", "code", "param", "type",
	"loc", "reason", "metadata", "limit_source", "raw"}

// complaint returns the spoken parts of an error body, leaving out those that
// echo the request.
func complaint(body []byte) words {
	var doc any
	if json.Unmarshal(body, &doc) != nil {
		return words(strings.ToLower(string(body)))
	}
	var said strings.Builder
	var walk func(any)
	walk = func(v any) {
		switch v := v.(type) {
		case string:
			said.WriteString(strings.ToLower(v) + "\n")
		case []any:
			for _, item := range v {
				walk(item)
			}
		case map[string]any:
			for _, key := range spoken {
				walk(v[key])
			}
		}
	}
	walk(doc)
	return words(said.String())
}

// identifier returns the first of these headers that looks like a request id.
func identifier(h http.Header, names ...string) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyz0123456789-_"
	for _, name := range names {
		if id := h.Get(name); id != "" && len(id) <= 80 && strings.Trim(strings.ToLower(id), alphabet) == "" {
			return id
		}
	}
	return ""
}
