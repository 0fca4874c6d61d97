package secrets

import "strings"

const (
	maxGlue  = 120 // bytes between a name and its value
	maxValue = 256 // a longer value is found by its randomness

	nameBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
)

var (
	// glueWords can stand between a name and its value, as types, wrappers or syntax.
	glueWords = wordSet("value default string str char byte bytes const static new from of some secret secretstr securestring " +
		"convertto-securestring cdata key is by with or basic bearer token b r u l")
	// stockWords describe a password, and are not one.
	stockWords = wordSet("required optional redacted undefined disabled placeholder changeme example incorrect invalid hidden " +
		"the a an is are be to not no must your my enter and or of for in with has too")
)

// binding is a value that the text gives to a name.
type binding struct {
	value   string
	class   class
	quoted  bool
	literal bool // it cannot be code
	direct  bool // it is assigned, and does not merely come next
}

// boundValues finds the credentials that follow their names, in whatever syntax.
// In settings, a value needs no quotes to be a literal.
func boundValues(text string, cues []cue, settings bool) (spans []span) {
	done := 0
	for _, c := range cues {
		if c.start < done {
			continue
		}
		start, b := flagValue(text, c)
		if b.value == "" && c.class >= login {
			start, b = valueAfter(text, c, settings)
		}
		if c.class == login && !b.secret() {
			start, b = lastArgument(text, c)
		}
		if b.secret() {
			rule := Guess
			if len(b.value) >= 12 && b.direct && !wordy(b.value) {
				rule = "secret-assignment"
			}
			done = start + len(b.value)
			spans = append(spans, span{start: start, end: done, rule: rule})
		}
	}
	return spans
}

// valueAfter passes over the punctuation and the words that join a name to a value.
func valueAfter(text string, c cue, settings bool) (start int, b binding) {
	name := text[c.start:c.end]
	shouted, flag := !has(name, isLower), name[0] == '-'
	b = binding{class: max(c.class, token), direct: flag}
	i := c.end
	if quote := skip(text, i, func(c byte) bool { return c == '\\' }); isQuote(at(text, quote)) {
		i = quote + 1
	}
	// A name in quotes takes the next argument, but not the next item of a list.
	argument := i > c.end && (shouted || strings.HasSuffix(strings.TrimRight(text[lineStart(text, c.start):c.start], nameBytes+" \"'"), "("))
	wrapped, compared, newLine := false, false, false
	for limit := min(len(text), i+maxGlue); i < limit; {
		switch next := text[i]; {
		case strings.HasPrefix(text[i:], Marker):
			return i, binding{}
		case isQuote(next), next == '\\' && isQuote(at(text, i+1)):
			start, b.value = quotedAt(text, i)
			if !glueWords[strings.ToLower(b.value)] || !oneOf(at(text, start+len(b.value)+1), ":\\") {
				b.quoted, b.literal = true, true
				if after := at(text, skip(text, start+len(b.value)+1, isBlank)); after == ':' && (newLine || !b.direct && !compared) {
					return i, binding{} // the next key
				}
				return start, b
			}
			i = start + len(b.value) + 1 // as in "name": "TOKEN", "value": "…"
		case next == '=' && at(text, i+1) == '=', next == '!' && at(text, i+1) == '=':
			compared, i = true, skip(text, i+1, func(c byte) bool { return c == '=' })
		case next == ':' && at(text, i+1) == '?': // ${NAME:?message}
			return i, binding{}
		case next == '=', next == ':' && at(text, i+1) != ':' && text[i-1] != ':':
			b.direct, newLine = true, false
			if i++; at(text, i) == '-' && next == ':' { // ${NAME:-default}
				i++
			}
		case next == '(' && !wrapped && !b.direct:
			if !strings.HasPrefix(strings.ToLower(name), "set") && !strings.HasPrefix(strings.ToLower(name), "with") && i == c.end && c.end-c.start > len("password") {
				return i, binding{} // what checks a password needs its examples seen
			}
			b.direct, i = true, i+1
		case next == ',':
			if after := strings.TrimLeft(text[i+1:min(limit, len(text))], " \t\r\n\"'"); !argument && !strings.HasPrefix(after, "value") {
				return i, binding{}
			}
			b.direct, i = shouted, i+1 // getenv("DB_PASSWORD", "…")
		case next == '\n':
			newLine, i = true, i+1
		case next == '>' && i == c.end:
			b.direct, b.literal, i = true, true, i+1
		case next == '>' && wrapped: // <key>Password</key><string>…
			b.direct, newLine, i = true, false, i+1
		case (next == '|' || next == '?') && at(text, i+1) == next:
			b.direct, i = true, i+2
		case isSpace(next), oneOf(next, "()[]>|:\\"), wrapped && next == '.', next == '-' && isSpace(at(text, i+1)),
			oneOf(next, "{<&*/!@?") && glueFollows(text, i):
			i++
		default:
			end := skip(text, i, isName)
			after := skip(text, end, isBlank)
			if typed := !newLine && after > end && strings.HasPrefix(text[after:], "= "); end > i && (typed || isGlue(text, i, end)) {
				wrapped, i = true, end
				if at(text, i) == '"' && at(text, i+1) == ':' {
					i++
				}
				continue
			}
			if b.value = bareAt(text, i); newLine && (!settings || !b.direct || strings.ContainsAny(b.value, ":=") || oneOf(at(text, after), ":=")) {
				return i, binding{}
			}
			if i == c.end {
				return i, binding{} // the name is part of something longer
			}
			tight := oneOf(text[c.end], "=:") && !has(text[c.end:i], isSpace)
			b.literal = b.literal || settings || flag || tight && (shouted || inString(text, c.start))
			return i, b
		}
	}
	return i, binding{}
}

// isGlue tells a glue word from the start of a value, such as r or key in r4nd0m or key!.
func isGlue(text string, start, end int) bool {
	next := at(text, end)
	if end-start == 1 {
		return glueWords[strings.ToLower(text[start:end])] && isQuote(next)
	}
	return glueWords[strings.ToLower(text[start:end])] && (isBlank(next) || oneOf(next, "=:([]>.\"'"))
}

// glueFollows reports whether the punctuation at i leads to more syntax, and is
// not the start of a value.
func glueFollows(text string, i int) bool {
	i = skip(text[:min(len(text), i+4)], i, func(c byte) bool { return oneOf(c, "{<&*/![@?") })
	return isSpace(at(text, i)) || isQuote(at(text, i)) || at(text, i) == '=' || isGlue(text, i, skip(text[:min(len(text), i+maxGlue)], i, isName))
}

// quotedAt returns what is in the string that opens at i, if it closes on its line.
func quotedAt(text string, i int) (start int, value string) {
	escaped := text[i] == '\\'
	if escaped {
		i++
	}
	quote, start := text[i], i+1
	if at(text, start) == quote && at(text, start+1) == quote {
		start += 2
	}
	for end := start; end < min(len(text), start+maxValue) && text[end] != '\n'; end++ {
		if text[end] == quote || escaped && text[end] == '\\' && at(text, end+1) == quote {
			return start, text[start:end]
		} else if text[end] == '\\' {
			end++
		}
	}
	return start, ""
}

// bareAt returns the value with no quotes that starts at i.
func bareAt(text string, i int) string {
	end := i
	for ; end < len(text) && !isSpace(text[end]) && !isQuote(text[end]); end++ {
		if end-i > maxValue {
			return ""
		}
		// The next pair of a query or a connection string, or the closing tag.
		if next := skip(text, end+1, isName); oneOf(text[end], "&;,") && (at(text, next) == '=' && !isSpace(at(text, next+1)) || text[end] == ';' && isBlank(at(text, next))) ||
			text[end] == '<' && at(text, end+1) == '/' || strings.HasPrefix(text[end:], "]]>") || strings.HasPrefix(text[end:], `\n`) {
			break
		} else if isName(text[end]) {
			end = next - 1
		}
	}
	return strings.TrimRight(text[i:end], ",;:.)]}\\")
}

// inString reports whether i seems to lie inside a string literal.
func inString(text string, i int) bool {
	before := text[lineStart(text, i):i]
	return strings.Count(before, `"`)%2 == 1 || strings.Count(before, "'")%2 == 1
}

// flagValue finds the password of a command such as mysql -pVALUE or curl -u name:VALUE.
func flagValue(text string, c cue) (start int, b binding) {
	letter := passwordFlags[text[c.start:c.end]]
	if letter == "" {
		return 0, b
	}
	line := text[c.end:lineEnd(text, c.end)]
	n := strings.Index(line, " -"+letter)
	if letter == "u" && n < 0 {
		if n = strings.Index(line, " --user "); n >= 0 {
			n += len("-use") + 1
		}
	}
	if n < 0 {
		return 0, b
	}
	start = c.end + n + len(" -p")
	if isBlank(at(text, start)) && strings.HasPrefix(text[c.start:], "mysql") {
		return 0, b // it prompts, and the next word names the database
	}
	b = binding{class: password, literal: true, direct: true}
	if start = skip(text, start, isBlank); isQuote(at(text, start)) {
		start, b.value = quotedAt(text, start)
	} else {
		b.value = bareAt(text, start)
	}
	if letter == "u" {
		user, rest, _ := strings.Cut(b.value, ":")
		start, b.value = start+len(user)+1, rest
	}
	return start, b
}

// lastArgument finds the password in login("name", "VALUE") or auth=("name", "VALUE").
func lastArgument(text string, c cue) (start int, b binding) {
	open := skip(text, c.end, func(c byte) bool { return isBlank(c) || c == '=' })
	if at(text, open) != '(' {
		return 0, b
	}
	arguments, _, _ := strings.Cut(text[open:lineEnd(text, open)], ")")
	comma := strings.LastIndexByte(arguments, ',')
	if start = skip(text, open+comma+1, isBlank); comma < 0 || !isQuote(at(text, start)) {
		return 0, b
	}
	b = binding{class: secret, quoted: true, literal: true}
	start, b.value = quotedAt(text, start)
	return start, b
}

// secret weighs the value against what its name calls for.
func (b binding) secret() bool {
	v := b.value
	switch {
	case len(v) < 4 || distinct(v) < 3 || reference(v) || strings.Contains(v, "://"):
		return false
	case has(v, isSpace):
		return b.class == password && b.direct && b.quoted && passphrase(v)
	case !b.literal:
		whole, _ := oddness(v)
		return len(v) >= minRandom && !strings.ContainsAny(v, "([{<") &&
			(whole > leastInCode(v, float64(max(3, 17-len(v)))) && !strings.Contains(v, ".") || mixedPassword(v))
	case pattern(v):
		return false
	case len(v) >= minRandom && !wordy(v) && !sequence(v):
		return true
	case b.class < secret || oneOf(v[0], "/.~") || !has(v, isLower) && strings.Contains(v, "_"):
		return false
	}
	lower := strings.ToLower(v)
	namesOne := containsAny(lower, "passw", "secret", "token", "pwd")
	switch letters := has(v, isLetter); {
	case !letters:
		return b.class == password && b.direct && skip(v, 0, isDigit) == len(v) && (b.quoted || len(v) >= 6)
	case has(v, isSymbol) || has(v, isDigit):
		return len(v) >= 6 && (b.direct || !namesOne)
	}
	// Words alone may be a label, the name of a setting or of a variable.
	label := isUpper(v[0]) && !has(v[1:], isUpper) || !has(v, isLower)
	return b.class == password && b.direct && len(v) >= minRandom && !namesOne && !label && !stockWords[lower] &&
		skip(v, 0, func(c byte) bool { return isLetter(c) || c == '-' }) == len(v) && !containsAny(lower, "your", "test", "fake", "dummy", "wrong", "mock")
}

// pattern reports whether v is a regular expression or a format, or what lies
// between two strings that are joined.
func pattern(v string) bool {
	return containsAny(v, `\d`, `\w`, `\s`, `\.`, "(?", "a-z", "A-Z", "0-9", ".*", "%s", "%v", "%d", "%q", "{}", "::", "||", "&&") && !random(v) ||
		containsAny(v, "(?", "a-z", "0-9]") || oneOf(v[0], "+.") && v[len(v)-1] == v[0] || oneOf(v[0], ",;)") && !random(v)
}

// mixedPassword reports whether v has the letters, digit and symbol that password rules ask for.
func mixedPassword(v string) bool {
	return len(v) >= minRandom && len(v) <= 64 && has(v, isLetter) && has(v, isDigit) && has(v, isSymbol) && has(v, isUpper) &&
		skip(v, 0, func(c byte) bool { return isName(c) || isSymbol(c) || c == '+' }) == len(v) && !reference(v) && !pattern(v) &&
		(v[0] != '&' && v[0] != '*' && v[0] != '!' && v[len(v)-1] != '?' || random(v))
}

// passphrase tells words drawn at random from a message.
func passphrase(v string) bool {
	words := strings.Fields(v)
	for _, word := range words {
		if stockWords[strings.ToLower(word)] || strings.Contains(strings.ToLower(word), "pass") {
			return false
		}
	}
	return len(words) >= 3 && skip(v, 0, func(c byte) bool { return isLower(c) || isDigit(c) || c == ' ' }) == len(v) ||
		len(words) > 1 && has(v, isDigit) && random(v) && !strings.ContainsAny(v, "=:,(")
}
