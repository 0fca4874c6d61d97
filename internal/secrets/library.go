package secrets

import (
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/betterleaks/betterleaks/config"
	"github.com/betterleaks/betterleaks/logging"
)

// maxWindow bounds the text that one rule reads at a time, so that a rule runs
// only near its keyword.
const maxWindow = 2 << 10

// rule is one of betterleaks' patterns for a provider's token.
type rule struct {
	config.Rule
	minEntropy float64
	partners   []*rule // the other halves of a pair, such as a key's id
}

// library holds the rules by keyword. It leaves out the generic ones, whose work
// the search by names does. Only patterns are taken from betterleaks, so nothing
// can send a secret for validation, and no comment can turn a rule off.
var library = sync.OnceValue(func() map[string][]*rule {
	logging.Logger = logging.Logger.Output(io.Discard)
	cfg, err := config.Default()
	if err != nil {
		panic("secrets: the embedded rules do not load: " + err.Error())
	}
	floor := regexp.MustCompile(`entropy\(finding\["secret"\]\) <=? ([0-9.]+)`)
	adopt := func(r config.Rule) *rule {
		if r.Regex == nil || r.Path != nil || strings.HasPrefix(r.RuleID, "generic-") || strings.HasPrefix(r.RuleID, "curl-") {
			return nil
		}
		adopted := &rule{Rule: r}
		if match := floor.FindStringSubmatch(r.Filter); match != nil {
			adopted.minEntropy, _ = strconv.ParseFloat(match[1], 64)
		}
		return adopted
	}
	byKeyword := map[string][]*rule{}
	for _, source := range cfg.GetOrderedRules() {
		r := adopt(source)
		if r == nil || r.SkipReport {
			continue
		}
		for _, component := range r.Components {
			if partner := adopt(cfg.Rules[component.RuleID]); partner != nil {
				r.partners = append(r.partners, partner)
			}
		}
		for _, keyword := range r.Keywords {
			byKeyword[strings.ToLower(keyword)] = append(byKeyword[strings.ToLower(keyword)], r)
		}
	}
	return byKeyword
})

// libraryRules runs the rules on the text around the suspects.
func libraryRules(text string, suspects []span) (spans []span) {
	for i := 0; i < len(suspects); {
		start, end := max(0, suspects[i].start-reach), suspects[i].end+reach
		for i++; i < len(suspects) && suspects[i].start-reach < end && end-start < maxWindow; i++ {
			end = suspects[i].end + reach
		}
		// A cut word could pass for a token of another length.
		end = min(end, len(text))
		end = skip(text[:min(end+reach, len(text))], end, isWord)
		window := text[start:end]
		for _, r := range rulesFor(window) {
			found := r.find(window, start)
			if spans = append(spans, found...); len(found) == 0 {
				continue
			}
			for _, partner := range r.partners {
				for _, half := range partner.find(window, start) {
					spans = append(spans, span{start: half.start, end: half.end, rule: half.rule})
				}
			}
		}
	}
	return spans
}

// rulesFor returns, in a fixed order, the rules whose keywords the window holds.
func rulesFor(window string) (rules []*rule) {
	lower := strings.ToLower(window)
	// Most of the hundreds of keywords start or end with two bytes that the window lacks.
	var pairs [1 << 12]bool
	pair := func(s string, i int) int { return int(s[i-1]&63)<<6 | int(s[i]&63) }
	for i := 1; i < len(lower); i++ {
		pairs[pair(lower, i)] = true
	}
	for keyword, keyed := range library() {
		if (len(keyword) < 2 || pairs[pair(keyword, 1)] && pairs[pair(keyword, len(keyword)-1)]) && strings.Contains(lower, keyword) {
			rules = append(rules, keyed...)
		}
	}
	slices.SortFunc(rules, func(a, b *rule) int { return strings.Compare(a.RuleID, b.RuleID) })
	return slices.Compact(rules)
}

// find returns the rule's secrets in a window that starts at offset.
func (r *rule) find(window string, offset int) (spans []span) {
	for _, place := range r.Regex.FindAllStringIndex(window, -1) {
		match := window[place[0]:place[1]]
		value := r.captured(match)
		if strings.Contains(value, Marker) || strings.Contains(value, "${") || entropy(value) < r.minEntropy ||
			!suspect(value) && wordy(value) {
			continue
		}
		start := offset + place[0] + strings.LastIndex(match, value)
		spans = append(spans, span{start, start + len(value), r.RuleID, r.selfEvident(value)})
	}
	return spans
}

// captured is the part of a match that the rule calls the secret.
func (r *rule) captured(match string) string {
	groups := r.Regex.FindStringSubmatch(match)
	for i := max(1, r.SecretGroup); i < len(groups); i++ {
		// A short group in a long match is a mere piece of a webhook's URL.
		if groups[i] != "" && (len(groups[i]) >= minRandom || len(match) <= 100) {
			return groups[i]
		}
	}
	return match
}

// selfEvident reports whether the value itself starts with a provider's mark,
// and goes on as no name or example would.
func (r *rule) selfEvident(value string) bool {
	lower := strings.ToLower(value)
	_, odd := oddness(value)
	return r.Confidence == "high" && len(r.Components) == 0 && !strings.HasPrefix(lower, "eyj") && !placeholder(value) &&
		odd > 2*plainlyRandom && !strings.Contains(r.Filter, "matchesAny") &&
		slices.ContainsFunc(r.Keywords, func(keyword string) bool { return strings.HasPrefix(lower, keyword) })
}

// entropy is Shannon's, in bits a byte.
func entropy(s string) (bits float64) {
	var counts [256]int
	for i := range len(s) {
		counts[s[i]]++
	}
	for _, n := range counts {
		if share := float64(n) / float64(len(s)); n > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
