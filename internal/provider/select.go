package provider

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
)

const (
	proposerVariable = "TRACECHECK_PROPOSER"
	// compatible is the name of a server that the user gave by its URL alone.
	compatible = "openai-compatible"
)

var (
	hostedLimits = Limits{Timeout: 3 * time.Minute, Concurrency: 4, TokenBudget: 60_000, Ceiling: 120_000}
	localLimits  = Limits{Timeout: 10 * time.Minute, Concurrency: 2, TokenBudget: 30_000, Ceiling: 60_000}
	ollamaLimits = Limits{Timeout: 10 * time.Minute, Concurrency: 1, TokenBudget: 16_384 - ollamaOutput}
)

// service is a provider that --proposer knows by name.
type service struct {
	name, url, model string
	// urlVariable and keys are the variables that the provider's own tools read.
	urlVariable string
	keys        []string
	limits      Limits
	open        func(name string, e Endpoint) *Remote
}

// services is in the order that [Suggest] prefers.
var services = []service{
	{"anthropic", "https://api.anthropic.com", "claude-sonnet-5-5", "ANTHROPIC_BASE_URL", []string{"ANTHROPIC_API_KEY"},
		hostedLimits, newAnthropic},
	{"openai", "https://api.openai.com/v1", "gpt-6.2-sol", "OPENAI_BASE_URL", []string{"OPENAI_API_KEY"},
		hostedLimits, completions{effort: "low", isOpenAI: true}.open},
	{"gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "gemini-3.8-flash", "", []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"},
		hostedLimits, completions{effort: "low"}.open},
	{"openrouter", "https://openrouter.ai/api/v1", "openai/gpt-6.2-sol", "", []string{"OPENROUTER_API_KEY"},
		hostedLimits, completions{effort: "low", isRouter: true}.open},
	{"ollama", "", "qwen3-coder", "", nil, ollamaLimits, newOllama},
}

func (d completions) open(name string, e Endpoint) *Remote {
	return newRemote(name, e, d, ratesOf(e.Model))
}

// Names lists the proposers that can be chosen by name.
func Names() []string {
	var names []string
	for _, s := range services {
		names = append(names, s.name)
	}
	for _, c := range clis {
		names = append(names, c.name)
	}
	return names
}

// SelectChat returns the proposer that choice names, as NAME or NAME:MODEL, or
// nil if the user chose none. An empty choice means TRACECHECK_PROPOSER, or else
// the server at TRACECHECK_PROPOSER_BASE_URL, and "none" turns both off. A key
// alone chooses nothing. It sends nothing.
func SelectChat(choice string, getenv func(string) string) (Chat, error) {
	env := Env(getenv)
	name, model, _ := strings.Cut(cmp.Or(strings.TrimSpace(choice), env.Get(proposerVariable)), ":")
	name = strings.ToLower(strings.TrimSpace(name))
	e := Endpoint{Role: "proposer", Route: ChatRoute, Variables: VariablesOf(proposerVariable)}
	e.Model = cmp.Or(strings.TrimSpace(model), env.Get(e.Variables.Model))
	if name == "none" || name == "" && model == "" && env.Get(e.Variables.URL) == "" {
		return nil, nil
	}
	if strings.HasPrefix(e.Model, "-") || len(e.Model) > maxModelName || strings.ContainsFunc(e.Model, unicode.IsControl) {
		return nil, fmt.Errorf("%.40q is not a model's name; check --proposer and %s", e.Model, e.Variables.Model)
	}
	if name == "" || name == compatible {
		return selectCompatible(e, env)
	}
	if at := slices.IndexFunc(services, func(s service) bool { return s.name == name }); at >= 0 {
		return services[at].selectChat(e, env)
	}
	if at := slices.IndexFunc(clis, func(c cli) bool { return c.name == name }); at >= 0 {
		if model == "" && env.Get(e.Variables.URL) != "" {
			e.Model = "" // it is that server's
		}
		return clis[at].selectChat(e, env)
	}
	return nil, fmt.Errorf("unknown proposer %.40q: --proposer and %s take %s or none, and a model after a colon",
		name, proposerVariable, strings.Join(Names(), ", "))
}

// selectCompatible reads no provider's key: the server may be anybody's.
func selectCompatible(e Endpoint, env Env) (Chat, error) {
	if e.Model == "" || env.Get(e.Variables.URL) == "" {
		return nil, fmt.Errorf("an OpenAI-compatible proposer needs both %s (such as http://localhost:8080/v1) and %s", e.Variables.URL, e.Variables.Model)
	}
	if e.Limits = hostedLimits; OnLoopback(env.Get(e.Variables.URL)) {
		e.Limits = localLimits
	}
	if err := e.Read(env); err != nil {
		return nil, err
	}
	c := newRemote(compatible, e, completions{}, rates{})
	c.mayCut = true
	return c, nil
}

func (s service) selectChat(e Endpoint, env Env) (Chat, error) {
	e.URL, e.Model, e.Limits = s.url, cmp.Or(e.Model, s.model), s.limits
	e.Variables.Model = "the model in --proposer " + s.name + ":MODEL"
	e.Variables.Key = cmp.Or(env.FirstSet(e.Variables.Key), env.FirstSet(s.keys...), append(slices.Clip(s.keys), e.Variables.Key)[0])
	if env.Get(e.Variables.URL) == "" {
		if s.name == "ollama" {
			if e.URL = ollamaURL(env.Get("OLLAMA_HOST")); env.Get("OLLAMA_HOST") != "" && e.setURL(e.URL) != nil {
				return nil, fmt.Errorf("OLLAMA_HOST must be on this machine or use HTTPS; %s overrides it", e.Variables.URL)
			}
		} else if s.urlVariable != "" && env.Get(s.urlVariable) != "" {
			e.Variables.URL = s.urlVariable
		}
	}
	if err := e.Read(env); err != nil {
		return nil, err
	}
	if e.Key == "" && s.keys != nil && !e.Local {
		return nil, fmt.Errorf("the %s proposer needs a key: set %s", s.name, e.Variables.Key)
	}
	return s.open(s.name, e), nil
}

// Suggest names the proposer that would work with the keys and programs found,
// and says why. The name is empty if there is none.
func Suggest(getenv func(string) string) (name, because string) {
	env := Env(getenv)
	for _, s := range services {
		if key := env.FirstSet(s.keys...); key != "" {
			return s.name, key + " is set"
		}
	}
	for _, c := range clis {
		if env.lookPath(c.program) != "" {
			return c.name, c.program + " is installed"
		}
	}
	if env.lookPath("ollama") != "" {
		return "ollama", "ollama is installed"
	}
	return "", ""
}
