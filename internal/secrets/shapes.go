package secrets

import (
	"strings"
	"sync"
)

// maxKeyHeaders is how many lines without key material a key block may hold in a row.
const maxKeyHeaders = 4

// provider is a token that is known by its prefix.
type provider struct {
	rule     string
	prefixes []string
	tail     func(byte) bool
	minTail  int
	random   bool // the prefix also starts ordinary names, so the tail must look random
}

var providers = [...]provider{
	{"aws-access-token", []string{"AKIA", "ASIA"}, func(c byte) bool { return isUpper(c) || isDigit(c) }, 16, false},
	{"github-token", []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_"}, isAlnum, 30, false},
	{"github-token", []string{"github_pat_"}, isName, 22, true},
	{"sk-api-key", []string{"sk-"}, isName, 32, true},
	{"slack-token", []string{"xoxa-", "xoxb-", "xoxp-", "xoxo-", "xoxs-", "xoxr-", "xapp-"}, isName, 10, true},
	{"slack-webhook-url", []string{"hooks.slack.com/"}, func(c byte) bool { return isName(c) || c == '/' }, 20, true},
	{"google-api-key", []string{"AIza"}, isName, 35, false},
	{"google-oauth-secret", []string{"GOCSPX-"}, isName, 28, false},
	{"google-oauth-token", []string{"ya29."}, isToken, 20, false},
	{"stripe-key", []string{"sk_live_", "rk_live_"}, isAlnum, 16, false},
	{"npm-token", []string{"npm_"}, isAlnum, 36, false},
}

var providerInitials = sync.OnceValue(func() (initials string) {
	for _, p := range providers {
		for _, prefix := range p.prefixes {
			initials += prefix[:1]
		}
	}
	return initials
})

// scanWords returns the provider tokens in text, and in order its cues and the
// words that deserve a look from the library's rules.
func scanWords(text string) (tokens, suspects []span, cues []cue) {
	known := memories.Get().(*memory)
	defer memories.Put(known)
	inWord := wordTable()
	for i := 0; i < len(text); i++ {
		start, hash := i, uint(0)
		for ; i < len(text) && inWord[text[i]]; i++ {
			hash = hash*31 + uint(text[i])
		}
		if i-start < 2 {
			continue
		}
		word, slot := text[start:i], &known.harmless[hash%remembered]
		escaped := at(text, start-1) == '\\'
		if *slot == word && !escaped {
			continue
		}
		found := len(tokens) + len(suspects) + len(cues)
		if cues = known.appendCues(cues, text[:i], start); len(word) >= minRandom {
			if tokens = providerTokens(tokens, text[:i], start); suspect(word) {
				suspects = append(suspects, span{start: start, end: i})
			}
		}
		if len(tokens)+len(suspects)+len(cues) == found && !escaped {
			*slot = word
		}
	}
	return tokens, suspects, cues
}

// suspect reports whether word could be a token, be it a short or a numeric one.
func suspect(word string) bool {
	const longNumber = 10
	if _, most := oddness(word); most > plainlyRandom || len(word) > 16 && most > plainlyRandom/2 {
		return true
	}
	for i := 0; i < len(word); i++ {
		end := skip(word, i, isDigit)
		if end-i >= longNumber {
			return true
		}
		i = end
	}
	return false
}

// providerTokens looks at each start of a name in the word that ends text.
func providerTokens(tokens []span, text string, i int) []span {
	if i > 0 && text[i-1] == '\\' && (text[i] == 'n' || text[i] == 't') {
		i++
	}
	for ; i+minRandom <= len(text); i = skip(text, i, isAlnum) + 1 {
		if strings.IndexByte(providerInitials(), text[i]) < 0 {
			continue
		}
		for p := range providers {
			p := &providers[p]
			for _, prefix := range p.prefixes {
				if i == len(text) || text[i] != prefix[0] || !strings.HasPrefix(text[i:], prefix) {
					continue
				}
				start, tail := i, i+len(prefix)
				end := skip(text, tail, p.tail)
				if end-tail < p.minTail {
					continue
				}
				if !p.random || random(text[tail:end]) {
					tokens = append(tokens, span{start, end, p.rule, !placeholder(text[tail:end])})
				}
				i = end
			}
		}
	}
	return tokens
}

// privateKeys finds the opening line of each PEM or PGP private key and the
// key material after it, whether on lines of its own or inside string literals.
func privateKeys(text string) (spans []span) {
	const dashes = "-----"
	for i := 0; ; {
		n := strings.Index(text[i:], dashes+"BEGIN")
		if n < 0 {
			return spans
		}
		start := i + n
		i = skip(text, start+len(dashes), func(c byte) bool { return isAlnum(c) || c == ' ' })
		if !strings.Contains(text[start:i], "PRIVATE KEY") || !strings.HasPrefix(text[i:], dashes) {
			continue
		}
		i += len(dashes)
		body, rest, _ := strings.Cut(text[i:], dashes)
		material, size := keyMaterial(body, i, strings.HasPrefix(rest, "END"))
		spans = append(append(spans, span{start, i, "private-key", size >= 60}), material...)
	}
}

// keyMaterial returns the base64 in body, which starts at offset, and how many
// bytes of it look random. A short run counts only alone on a line of a closed
// block, so that code which merely names the markers stays readable.
func keyMaterial(body string, offset int, closed bool) (spans []span, material int) {
	misses := 0
	for line := range strings.Lines(strings.ReplaceAll(body, `\n`, " \n")) {
		misses++
		bare := strings.Trim(line, " \t\r\n\"'`+,\\#")
		for i := 0; i < len(line); i++ {
			end := skip(line, i, isBase64)
			run := line[i:end]
			long := len(run) >= 16 && random(run)
			if long || closed && bare != "" && strings.Trim(run, "+") == bare {
				spans = append(spans, span{start: offset + i, end: offset + end})
				misses = 0
			}
			if long && distinct(run) > 12 {
				material += len(run)
			}
			i = end
		}
		if offset += len(line); misses > maxKeyHeaders && !closed {
			break
		}
	}
	return spans, material
}

// urlPasswords finds the password in scheme://user:password@host, and in the
// user:password@tcp(host) of Go's MySQL driver.
func urlPasswords(text string) (spans []span) {
	for i := 0; ; i++ {
		n := strings.IndexByte(text[i:], '@')
		if n < 0 {
			return spans
		}
		i += n
		start := i
		for start > max(0, i-reach) && !isSpace(text[start-1]) && !isQuote(text[start-1]) {
			start--
		}
		scheme := strings.LastIndex(text[start:i], "://")
		if scheme >= 0 {
			start += scheme + len("://")
		} else if !strings.HasPrefix(text[i:], "@tcp(") && !strings.HasPrefix(text[i:], "@unix(") {
			continue
		}
		user, value, paired := strings.Cut(text[start:i], ":")
		port, _, slash := strings.Cut(value, "/")
		switch {
		case strings.Contains(user, ".") && strings.ContainsAny(user, "/?") || slash && skip(port, 0, isDigit) == len(port) && !random(value):
			// The @ is in the path.
		case !paired && len(user) >= 16 && random(user) && !reference(user):
			spans = append(spans, span{start: start, end: i, rule: Guess})
		case binding{value: value, class: secret, literal: true, direct: true}.secret():
			spans = append(spans, span{start: start + len(user) + 1, end: i, rule: "url-password"})
		case binding{value: value, class: password, literal: true, direct: true}.secret():
			spans = append(spans, span{start: start + len(user) + 1, end: i, rule: Guess})
		}
	}
}
