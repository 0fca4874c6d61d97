package secrets

import "strings"

// pairBits gives, as a hex digit, the bits that it takes to spell each letter from
// a to z, or the end of a word, after the row's letter. It is counted over the
// words found in five or more files of Go's standard library, each weighted by
// the square root of that number.
var pairBits = [27]string{
	"9544975b5b6353c5b34366876b5", // a
	"4667379a46a28947a54639985b3", // b
	"385738835c4578278563589a7c4", // c
	"5885279a38c68859955858897c1", // d
	"584366697a955386733486758c2", // e
	"4765439b2cc47736c5554aac6c3", // f
	"586938744c967447a4565899991", // g
	"2b972a9a3ca76839c5745c8c793", // h
	"5645554cbb844246a543c5c7c66", // i
	"479929996979673699372999994", // j
	"4887276c3c9775778936697c8c2", // k
	"4885278a3c839838b855589c3b3", // l
	"25772ba93c775943c9574abb9c3", // m
	"484446394a678648a843669c7b3", // n
	"7645766c6b644254c3544559ab4", // o
	"3a6739865c849934a354599b6c3", // p
	"aaa6a8aa8aa7a8a786aa0aaaaa2", // q
	"3866276a3c775648c544568c6c3", // r
	"5a5838853c76785598435a7b6a2", // s
	"4a7827943ca68956c4455a895b2", // t
	"5546456c4cc44274c333cac7ca6", // u
	"39a8179a3cc8795899889888aa3", // v
	"388638933cc78437c3589c68cc3", // w
	"464635884c997863cc9387978c2", // x
	"a87c6caa5cc65574c645cc7caa1", // y
	"38aa1aa84aa7a75aa76aaaaa763", // z
	"45444456487545548434565799c", // the start of a word
}

const (
	// minRandom is the length of the shortest string that can be told to be random.
	minRandom = 8
	// plainlyRandom is the oddness from which a string is taken for a secret with
	// little else against it.
	plainlyRandom = 10
)

// oddness is how many bits more it takes to spell s as words and numbers than as
// random characters. Names come out below zero and random strings above. whole
// weighs all of s, and most weighs its oddest stretch.
func oddness(s string) (whole, most float64) {
	stretch := 0.0
	for i := 0; i < len(s); i++ {
		end := skip(s, i, isAlnum)
		if run := s[i:end]; skip(run, 0, isDigit) < len(run) {
			odd := runOddness(run)
			whole, stretch = whole+odd, max(stretch, 0)+odd
			most = max(most, stretch)
		}
		i = end
	}
	return whole, most
}

// runOddness weighs letters and digits with nothing between them. What is cased
// as one word is most likely one, if only in another language.
func runOddness(run string) float64 {
	const longWord, likeliness = 12, 10
	odd := bitsAsName(run) - bitsAsRandom(run)
	if skip(run, 1, isLower) < len(run) && skip(run, 0, isUpper) < len(run) || isDigit(run[0]) {
		return odd
	}
	if len(run) < longWord {
		return min(odd, -1)
	}
	return odd - likeliness
}

// random reports whether some stretch of s is plainly random.
func random(s string) bool {
	if len(s) < minRandom {
		return false
	}
	_, most := oddness(s)
	return most > plainlyRandom
}

// wordy reports whether s reads as a name, a path or a phrase.
func wordy(s string) bool {
	whole, most := oddness(s)
	return whole <= 0 && most <= plainlyRandom
}

// bitsAsName splits run into words at changes of case and at digits.
func bitsAsName(run string) (bits float64) {
	const edge, number, digit, version, unusualCase, shortWord = 26, 4, 4.3, 11, 2, 1.5
	for i := 0; i < len(run); {
		if isDigit(run[i]) {
			end := skip(run, i, isDigit)
			bits, i = bits+number+digit*float64(end-i), end
			continue
		}
		end := skip(run, i, isUpper)
		if end-i <= 1 {
			end = skip(run, end, isLower)
		} else if end < len(run) && isLower(run[end]) {
			end-- // the last capital of HTTPServer starts the next word
		}
		if end-i == 1 && run[i]|0x20 == 'v' && isDigit(at(run, end)) && !isDigit(at(run, end+1)) {
			bits, i = bits+version, end+1
			continue
		}
		if i > 0 && isLower(run[i]) || isUpper(run[end-1]) {
			bits += unusualCase
		}
		if end-i <= 2 && i > 0 {
			bits += shortWord
		}
		previous := byte(edge)
		for ; i < end; i++ {
			letter := run[i] | 0x20 - 'a'
			bits, previous = bits+pairCost(previous, letter), letter
		}
		bits += pairCost(previous, edge)
	}
	return bits
}

func pairCost(first, second byte) float64 {
	cost := pairBits[first][second]
	if cost >= 'a' {
		return float64(cost - 'a' + 10)
	}
	return float64(cost - '0')
}

// bitsAsRandom assumes the smallest common alphabet that a long run fits.
func bitsAsRandom(run string) float64 {
	each := 5.95
	if len(run) >= minRandom {
		switch digits := has(run, isDigit); {
		case digits && skip(run, 0, isHex) == len(run):
			each = 4
		case !has(run, isLower) || !has(run, isUpper):
			if each = 4.7; digits {
				each = 5.17
			}
		case !digits:
			each = 5.7
		}
	}
	return each * float64(len(run))
}

// distinct counts the different bytes of s.
func distinct(s string) (n int) {
	var seen [256]bool
	for i := range len(s) {
		if !seen[s[i]] {
			seen[s[i]] = true
			n++
		}
	}
	return n
}

// sequence reports whether s counts upwards for a while, as an alphabet does.
func sequence(s string) bool {
	const long = 7
	for i, run := 1, 1; i < len(s); i++ {
		if run++; s[i] != s[i-1]+1 {
			run = 1
		} else if run == long {
			return true
		}
	}
	return false
}

// placeholder reports whether a token of the right shape was plainly made up.
func placeholder(token string) bool {
	return containsAny(strings.ToLower(token), "example", "xxxxx", "00000000", "dummy", "your") ||
		sequence(token) || distinct(token) < 10 || !random(token) && strings.ContainsAny(token, "-_")
}
