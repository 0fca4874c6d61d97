package judge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tracecheck/tracecheck/internal/provider"
)

// Defaults are settings that the environment overrides, such as those of a
// repository's configuration. A zero field is unset. Model is for Jev alone.
type Defaults struct {
	Model       string
	Timeout     time.Duration
	Concurrency int
}

// Selection is the outcome of [Select].
type Selection struct {
	// Judge is nil when there is none.
	Judge Judge
	// Static reports that the user asked for no judge.
	Static bool
	// Reason says which judge and why or, with none, how to get one. It never
	// holds a key.
	Reason string
	// Info is the judge's or, with none, that of hosted Jev, for estimates.
	Info Info
	// Deadline is how long one verification or assessment may take in all: 90
	// seconds, or more for a judge that has been given longer to answer.
	Deadline time.Duration
}

const (
	typeSafeURL   = "https://api.typesafe.ai"
	openRouterURL = "https://openrouter.ai/api"
	jevPrice      = 0.042

	defaultBudget = 30_000
	// defaultCeiling is 180,000 bytes. It is above the budget because an
	// estimate can be high, and a server that refuses charges nothing.
	defaultCeiling = 60_270
	leastDeadline  = 90 * time.Second

	howToGetOne = "set TYPESAFE_API_KEY or OPENROUTER_API_KEY for Jev, or TYPESAFE_BASE_URL for a local model, or use --judge chat"
)

// Select returns the judge that choice names: auto, jev, chat or static. An
// empty choice means TRACECHECK_JUDGE, or else auto, which is Jev when a key
// or a loopback TYPESAFE_BASE_URL is set, and otherwise no judge. It sends
// nothing. docs/judges.md lists the variables that it reads through getenv.
func Select(choice string, getenv func(string) string, defaults Defaults) (Selection, error) {
	env := provider.Env(getenv)
	none := Selection{Info: jevInfo(env, defaults), Deadline: leastDeadline}
	choice = cmp.Or(strings.TrimSpace(choice), env.Get("TRACECHECK_JUDGE"), "auto")
	switch strings.ToLower(choice) {
	case "static":
		none.Static, none.Reason = true, "there is no judge, since static asks for proofs only"
		return none, nil
	case "chat":
		return selectChat(env, defaults)
	case "auto", "jev":
	default:
		return Selection{}, fmt.Errorf("unknown judge %q: --judge and TRACECHECK_JUDGE take auto, jev, chat or static", choice)
	}

	e, err := jevEndpoint(env, none.Info, defaults)
	if err != nil {
		return Selection{}, err
	}
	info, why := none.Info.at(e), e.Variables.Key+" is set"
	switch {
	case e.Key != "":
	case e.Local:
		why, info.DollarsPerMillion = "TYPESAFE_BASE_URL is on this machine, so no key is needed", 0
	case strings.EqualFold(choice, "jev"):
		return Selection{}, errors.New("the jev judge needs a key: set TYPESAFE_API_KEY, JEV_API_KEY or OPENROUTER_API_KEY, or point TYPESAFE_BASE_URL at a server on localhost")
	default:
		none.Reason = "no judge is set up; " + howToGetOne
		return none, nil
	}
	return Selection{
		Judge:    systemOne{provider.NewClient(e), info},
		Reason:   fmt.Sprintf("%s at %s, because %s", info.Model, info.Endpoint, why),
		Info:     info,
		Deadline: max(leastDeadline, 2*e.Timeout),
	}, nil
}

// at returns info with the settings that were read into e.
func (info Info) at(e provider.Endpoint) Info {
	info.Endpoint, info.Model, info.TokenBudget, info.Concurrency = e.URL, e.Model, e.TokenBudget, e.Concurrency
	return info
}

func jevInfo(env provider.Env, defaults Defaults) Info {
	return Info{
		Name: "jev", Endpoint: typeSafeURL, Model: cmp.Or(env.Get("JEV_MODEL"), defaults.Model, "jev-latest"), Method: "systemone",
		TokenBudget: defaultBudget, Concurrency: cmp.Or(defaults.Concurrency, 4), DollarsPerMillion: jevPrice,
	}
}

func jevEndpoint(env provider.Env, info Info, defaults Defaults) (provider.Endpoint, error) {
	e := provider.Endpoint{
		Role: "judge", URL: info.Endpoint, Route: provider.SystemOneRoute, Model: info.Model,
		Limits: defaults.limits(45*time.Second, info.Concurrency), Variables: provider.VariablesOf("JEV"),
	}
	e.Variables.URL = "TYPESAFE_BASE_URL"
	e.Variables.Key = cmp.Or(env.FirstSet("JEV_API_KEY", "TYPESAFE_API_KEY", "OPENROUTER_API_KEY"), "TYPESAFE_API_KEY")
	if e.Variables.Key == "OPENROUTER_API_KEY" {
		e.URL = openRouterURL
	}
	err := e.Read(env)
	return e, err
}

func (d Defaults) limits(timeout time.Duration, concurrency int) provider.Limits {
	return provider.Limits{
		Timeout: cmp.Or(d.Timeout, timeout), Concurrency: cmp.Or(d.Concurrency, concurrency),
		TokenBudget: defaultBudget, Ceiling: defaultCeiling,
	}
}

func selectChat(env provider.Env, defaults Defaults) (Selection, error) {
	const prefix = "TRACECHECK_CHAT"
	names := provider.VariablesOf(prefix)
	e := provider.Endpoint{Role: "judge", Route: provider.ChatRoute, Model: env.Get(names.Model), Limits: defaults.limits(2*time.Minute, 2), Variables: names}
	if env.Get(names.URL) == "" || e.Model == "" {
		return Selection{}, fmt.Errorf("the chat judge needs %s (such as http://localhost:8080/v1) and %s", names.URL, names.Model)
	}
	method := strings.ToLower(cmp.Or(env.Get(prefix+"_METHOD"), methodAuto))
	if !slices.Contains([]string{methodAuto, methodLogprobs, methodStated}, method) {
		return Selection{}, errors.New(prefix + "_METHOD must be auto, logprobs or stated")
	}
	if err := e.Read(env); err != nil {
		return Selection{}, err
	}
	info := Info{Name: "chat", Method: method}.at(e)
	return Selection{
		Judge:    newChat(info, provider.NewJudgeModel(e)),
		Reason:   fmt.Sprintf("the chat model %s at %s (method %s), as asked", info.Model, info.Endpoint, method),
		Info:     info,
		Deadline: max(leastDeadline, 10*e.Timeout), // one Ask can make many calls
	}, nil
}
