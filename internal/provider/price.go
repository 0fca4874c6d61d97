package provider

import (
	"path"
	"strings"
)

// rates is a model's list price, in dollars for a million tokens.
type rates struct{ input, cached, output float64 }

// listPrices are as of December 2026.
var listPrices = map[string]rates{
	"gpt-6.2-sol":       {2, 0.10, 10},
	"gpt-6-luna":        {0.10, 0.01, 0.50},
	"gpt-6.3-astra":     {8, 0.40, 40},
	"claude-sonnet-5-5": {2, 0.10, 10},
	"claude-haiku-5-5":  {0.10, 0.01, 0.50},
	"claude-opus-5-5":   {4, 0.20, 20},
	"gemini-3.8-flash":  {0.75, 0.075, 3.75},
}

// ratesOf also knows a model by OpenRouter's name for it, and by a dated id.
func ratesOf(model string) rates {
	model = strings.ReplaceAll(path.Base(model), ".", "-")
	for id, r := range listPrices {
		if rest, ok := strings.CutPrefix(model, strings.ReplaceAll(id, ".", "-")); ok && (rest == "" || strings.HasPrefix(rest, "-20")) {
			return r
		}
	}
	return rates{}
}

func (r rates) price() Price { return Price{r.input, r.output} }

// cost prices u, of whose input some was read from a cache or written to one.
func (r rates) cost(u Usage, read, written int) float64 {
	const writeFactor = 1.25
	read = min(max(read, 0), u.InputTokens)
	written = min(max(written, 0), u.InputTokens-read)
	fresh := float64(u.InputTokens-read-written) + writeFactor*float64(written)
	return (fresh*r.input + float64(read)*r.cached + float64(u.OutputTokens)*r.output) / 1e6
}
