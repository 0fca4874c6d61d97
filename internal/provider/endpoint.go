package provider

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Endpoint is the settings of one server. A caller fills in the defaults, and
// [Endpoint.Read] lays the environment over them.
type Endpoint struct {
	Role       string // "judge" or "proposer", for messages
	URL, Route string
	Model, Key string
	Local      bool // the URL is on loopback
	Limits
	// FirstWait is the wait before a first retry; 0 means half a second.
	FirstWait time.Duration
	Variables Variables
}

// Limits bounds what one model is sent.
type Limits struct {
	Timeout                  time.Duration
	Concurrency, TokenBudget int
	// Ceiling is the most estimated tokens ever sent. Unless the user set a
	// budget it may be higher, because an estimate can be high and a server
	// that refuses charges nothing.
	Ceiling int
}

// Variables names the variable behind each setting.
type Variables struct{ URL, Key, Model, Timeout, Concurrency, Budget string }

// VariablesOf returns the usual names under a prefix.
func VariablesOf(prefix string) Variables {
	return Variables{prefix + "_BASE_URL", prefix + "_API_KEY", prefix + "_MODEL",
		prefix + "_TIMEOUT_MS", prefix + "_CONCURRENCY", prefix + "_TOKEN_BUDGET"}
}

// Read overrides e's key, URL and limits with the variables that are set.
func (e *Endpoint) Read(env Env) error {
	e.Key = env.Get(e.Variables.Key)
	if strings.ContainsFunc(e.Key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fmt.Errorf("%s holds a space or a character that no key has; copy it again", e.Variables.Key)
	}
	if err := e.setURL(cmp.Or(env.Get(e.Variables.URL), e.URL)); err != nil {
		return err
	}
	return e.read(env, e.Variables)
}

func (l *Limits) read(env Env, names Variables) error {
	ms, msErr := env.number(names.Timeout, 1, 3_600_000)
	concurrency, concurrencyErr := env.number(names.Concurrency, 1, 16)
	budget, budgetErr := env.number(names.Budget, 500, 1_000_000)
	l.Timeout = cmp.Or(time.Duration(ms)*time.Millisecond, l.Timeout)
	l.Concurrency = max(cmp.Or(concurrency, l.Concurrency), 1)
	l.TokenBudget = cmp.Or(budget, l.TokenBudget)
	l.Ceiling = cmp.Or(budget, l.Ceiling, l.TokenBudget)
	return cmp.Or(msErr, concurrencyErr, budgetErr)
}

// setURL never repeats a refused URL, which may hold a password.
func (e *Endpoint) setURL(raw string) error {
	u, err := url.Parse(raw)
	if err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http" {
		return fmt.Errorf("%s must be a URL such as https://host or http://localhost:8080", e.Variables.URL)
	}
	if u.User != nil || strings.ContainsAny(raw, "?#") {
		return fmt.Errorf("%s may not hold a user, password, query or fragment; a key goes in %s", e.Variables.URL, e.Variables.Key)
	}
	e.Local = OnLoopback(raw)
	if u.Scheme == "http" && !e.Local {
		return fmt.Errorf("%s must use HTTPS, unless it is on localhost, 127.0.0.1 or [::1]", e.Variables.URL)
	}
	e.URL = strings.TrimSuffix(strings.TrimRight(u.String(), "/"), e.Route)
	return nil
}

// OnLoopback reports whether a URL is on this machine, and so may use plain HTTP.
func OnLoopback(raw string) bool {
	u, err := url.Parse(raw)
	if err != nil {
		return false
	}
	addr, _ := netip.ParseAddr(u.Hostname())
	return addr.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}

// Fits refuses a request that is too long to be worth sending.
func (e *Endpoint) Fits(tokens int) error {
	if tokens > e.Ceiling {
		return fail(ErrTooLong, "the evidence is too long for the %s: about %d tokens, over the limit of %d; send less, or raise %s if the model takes more",
			e.Role, tokens, e.Ceiling, e.Variables.Budget)
	}
	return nil
}

// Env looks up variables, as [os.Getenv] does.
type Env func(name string) string

// Get returns a variable without surrounding space. A value such as ${NAME}
// counts as unset: an MCP client passes that on when it has nothing to put there.
func (env Env) Get(name string) string {
	value := strings.TrimSpace(env(name))
	if strings.HasPrefix(value, "${") && strings.HasSuffix(value, "}") {
		return ""
	}
	return value
}

// FirstSet returns the first of these names whose variable is set, or "".
func (env Env) FirstSet(names ...string) string {
	for _, name := range names {
		if env.Get(name) != "" {
			return name
		}
	}
	return ""
}

// number returns 0 for a variable that is unset.
func (env Env) number(name string, least, most int) (int, error) {
	if env.Get(name) == "" {
		return 0, nil
	}
	n, err := strconv.Atoi(env.Get(name))
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("%s must be a whole number from %d to %d", name, least, most)
	}
	return n, nil
}
