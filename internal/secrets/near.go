package secrets

import (
	"path"
	"slices"
	"strings"
)

// minNear is the length of the shortest value that is secret by its randomness alone.
const minNear = 10

// nearValues finds the random strings in each statement that has to do with
// credentials. That needs no knowledge of the syntax, and costs a reader little,
// since a random string says nothing. zones holds other stretches to search.
func nearValues(text string, cues []cue, zones []span, settings bool) (spans []span) {
	last := -reach
	for _, c := range cues {
		// In a crowd of cues, a few speak for all.
		if c.start-last > reach/4 || strings.Contains(text[last:c.start], "\n") || c.class >= token && c.start-last > minNear*2 {
			zones, last = append(zones, zoneOf(text, c)), c.start
		}
	}
	slices.SortFunc(zones, byStart)
	i := 0
	for _, zone := range zones {
		if zone.start > i {
			i = zone.start
		}
		for end := zone.end; i < end; {
			start, stop := valueAt(text, i)
			if i = max(stop, i+1); stop-start >= minRandom && stray(text, start, stop, settings) {
				spans = append(spans, span{start: start, end: stop, rule: Guess})
				// A list or a table of secrets goes on in the next line.
				end = max(end, lineEnd(text, lineEnd(text, stop)+1))
			}
		}
	}
	return spans
}

// generatedValues finds what a password generator makes, with no mention of a
// credential near it: a literal of letters in both cases, and perhaps digits. Hashes
// are in one case, and encoded data is longer or has punctuation.
func generatedValues(text string, suspects []span, settings bool) (spans []span) {
	const shortest, longest = 12, 48
	for _, word := range suspects {
		for i := word.start; i < word.end && word.end-word.start < 2*longest; i++ {
			end := skip(text, i, isAlnum)
			before, run := at(text, i-1), text[i:end]
			alone := !oneOf(before, `+_.[\`) && !oneOf(at(text, end), "+/=_-.(") && (before != '/' || at(text, end) == '@') &&
				(before != '-' || isSpace(at(text, i-2)))
			if alone && len(run) >= shortest && len(run) <= longest && has(run, isUpper) && has(run, isLower) && random(run) && !sequence(run) &&
				(settings || inString(text, i)) {
				spans = append(spans, span{start: i, end: end, rule: Guess})
			}
			i = end
		}
	}
	return spans
}

// zoneOf returns the cue's line and the rest of its statement. A credential's name
// that is given no value there, as in "name: DB_PASSWORD", takes in the lines around.
func zoneOf(text string, c cue) span {
	zone := span{start: lineStart(text, c.start), end: c.end}
	depth, previous := 0, byte(0)
	for limit := min(len(text), c.end+reach); zone.end < limit; zone.end++ {
		next := text[zone.end]
		if next == '\n' && depth <= 0 && !oneOf(previous, `\+=:|>`) {
			break
		}
		switch next {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		if !isSpace(next) {
			previous = next
		}
	}
	next := skip(text, c.end, func(c byte) bool { return isQuote(c) || isBlank(c) })
	assigned := oneOf(at(text, next), "=:.(") && !isSpace(at(text, skip(text, next+1, isBlank)))
	if !assigned && (c.class >= token || at(text, next) == ':' && c.class == login) {
		zone.start = lineStart(text, max(zone.start-1, 0))
		end := c.end
		for range 4 {
			end = lineEnd(text[:min(len(text), c.end+reach)], end+1)
		}
		zone.end = max(zone.end, end)
	}
	return zone
}

// valueAt returns the value that starts at i, which is empty if none does. A
// quoted one may hold any symbol.
func valueAt(text string, i int) (start, end int) {
	if isQuote(at(text, i-1)) {
		end = skip(text[:min(len(text), i+64)], i, func(c byte) bool { return isName(c) || isSymbol(c) || c == '+' })
		if at(text, end) == text[i-1] {
			return i, end
		}
	}
	end = skip(text, i, func(c byte) bool { return isToken(c) || oneOf(c, "+/~$!#%*^") })
	if padded := skip(text, end, func(c byte) bool { return c == '=' }); end > i && padded-end <= 2 && !isWord(at(text, padded)) && (padded-i)%4 == 0 {
		end = padded
	}
	return i, end
}

// stray reports whether text[start:end] is a random value, and not a name, a
// number or a checksum.
func stray(text string, start, end int, settings bool) bool {
	v := text[start:end]
	if isQuote(at(text, start-1)) && isQuote(at(text, end)) && mixedPassword(v) {
		return true
	}
	if len(v) < minNear || distinct(v) < 6 || sequence(v) || at(text, end) == '(' || containsAny(v, "a-zA-Z", "A-Za-z") {
		return false
	}
	least := plainlyRandom / 2.0
	if !settings && !inString(text, start) {
		least = leastInCode(v, plainlyRandom)
	}
	if !noise(v, least) {
		return false
	}
	before := text[max(0, start-len("sha256:")):start]
	pinned := strings.HasSuffix(before, "@") && skip(v, 0, isHex) == len(v) || before == "sha256:" || strings.HasSuffix(before, " h1:") ||
		strings.HasPrefix(v, "sha") && strings.IndexByte(v, '-') == len("sha256") || containsAny(v, "/commit/", "/commits/", "/blob/")
	number := strings.HasPrefix(v, "0x") && len(v) < 40
	return !pinned && !number && !fileName(v)
}

// fileName reports whether v ends in an extension. Migrations and bundles have a
// hash in their names, and a finding in one must be able to name it.
func fileName(v string) bool {
	extension := strings.TrimPrefix(path.Ext(strings.TrimRight(v, ".")), ".")
	return extension != "" && len(extension) <= 5 && skip(extension, 0, isLower) == len(extension) && !strings.HasPrefix(v, "//")
}

// leastInCode is the oddness that v needs where it could be a name. Names that
// have to do with credentials abound in odd abbreviations, such as JWT.
func leastInCode(v string, otherwise float64) float64 {
	if len(v) < 2*minNear && classOf(v) != unrelated {
		return 2 * plainlyRandom
	}
	return otherwise
}

// noise tells a random string from a path, a date or a chain of terse names: it
// has one long random run, or is random throughout, as a UUID is.
func noise(v string, least float64) bool {
	for i := 0; i < len(v); i++ {
		end := skip(v, i, isAlnum)
		if run := v[i:end]; len(run) >= minNear {
			if odd, _ := oddness(run); odd > max(least, plainlyRandom) || odd > least && len(run) == len(v) && has(run, isUpper) && has(run, isLower) {
				return true
			}
		}
		i = end
	}
	whole, _ := oddness(v)
	return whole > max(1.5*plainlyRandom, 0.9*float64(len(v))) && strings.Count(v, ".") < 2 && strings.Count(v, "%") < 2
}
