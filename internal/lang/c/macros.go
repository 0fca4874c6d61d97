package c

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
)

// mask hides the preprocessor's work from the grammar: conditionals, and the
// macros that decorate declarations. It is no retry, since `class API Name {}`
// parses with no error, as a function.
func mask(source string) string {
	text := []byte(lang.WithoutConditionals(source))
	m := masker{text: text, code: lang.CodeOf(text)}
	for start, end := 0, 0; start < len(text); start = end {
		if end = lang.LineEnd(m.code, start); bytes.HasPrefix(bytes.TrimSpace(m.code[start:end]), []byte("#")) {
			// The grammar ends a macro's body at a comment.
			if first := bytes.IndexByte(m.code[start:end], '\n'); first >= 0 && start+first+1 < end {
				copy(text[start:end], m.code[start:end])
			}
			lang.Blank(m.code[start:end])
		}
	}
	m.declarations()
	return string(text)
}

// retry also rewrites what the grammars lack.
func retry(source string) string { return newer(mask(source)) }

var newer = lang.Rewriter(
	// A type as a macro's argument: va_arg(list, char *), container_of(p, struct item, link)
	lang.Rewrite{Match: `\bva_arg\s*\([^,()]*(,[^()]*)\)`},
	lang.Rewrite{Match: `\w\s*\([^();{}]*,\s*(struct|union|enum|unsigned|const)\s+\w+\s*(\**)\s*,\s*[\w.]+\s*\)\s*;`},
	// A macro that loops: list_for_each(item, &items) {
	lang.Rewrite{Match: `(?im)^\s*(\w*for_?each\w*)\s*\([^;{}]*\)\s*\{`, Put: "if"},
	lang.Rewrite{Match: `\b__asm__\s+(__volatile__)`},
	lang.Rewrite{Match: `\bnew\s+[\w:]+\s*(\*+)\s*\[`},
	// Modules.
	lang.Rewrite{Match: `(?m)^((?:export\s+)?(?:module|import)\b[^;\n(=]*;|export\b)`},
	lang.Rewrite{Match: `\bif\s+(!?\s*consteval)\b`, Put: "(1)"},
	lang.Rewrite{Match: `\(\s*(this)\s+\w`},
)

// masker blanks macros in text. It reads code, which has no comment, string or directive.
type masker struct{ text, code []byte }

// token is a word, a bracket with all that it holds, or another character.
type token struct {
	start, end int
	word       string // its first character, if it is no word
}

func (t token) isWord() bool { return t.word != "" && lang.IsWordByte(t.word[0]) }

// isMacro reports whether t is spelt as macros are.
func (t token) isMacro() bool {
	return t.isWord() && t.word[0] > '9' && (len(t.word) > 2 && t.word == strings.ToUpper(t.word) || strings.HasPrefix(t.word, "__"))
}

func (t token) in(list string) bool { return t.word != "" && strings.Contains(list, " "+t.word+" ") }

const (
	specifiers = " static inline extern const volatile constexpr consteval constinit virtual explicit friend typedef mutable register" +
		" thread_local _Thread_local _Noreturn struct class enum union typename restrict "
	builtins  = " void char short int long float double signed unsigned bool _Bool "
	trailers  = " const noexcept override final volatile & "
	typeWords = " class struct union enum namespace "
)

func (m *masker) blank(tokens ...token) {
	for _, t := range tokens {
		lang.Blank(m.text[t.start:t.end])
	}
}

// past returns the offset after the bracket that closes the one at start.
func (m *masker) past(start int, opener, closer byte) int {
	for depth, i := 0, start; i < len(m.code); i++ {
		if c := m.code[i]; c == opener {
			depth++
		} else if c == closer {
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(m.code)
}

// declarations cleans each declaration outside function bodies and initialisers.
func (m *masker) declarations() {
	var head []token
	for at := 0; at < len(m.code); {
		c := m.code[at]
		t := token{at, at + 1, string(rune(c))}
		switch {
		case c <= ' ':
			at++
			continue
		case lang.IsWordByte(c):
			for t.end < len(m.code) && lang.IsWordByte(m.code[t.end]) {
				t.end++
			}
			t.word = string(m.code[at:t.end])
		case c == '(':
			t.end = m.past(at, '(', ')')
		case c == '[':
			t.end = m.past(at, '[', ']')
		case bytes.HasPrefix(m.code[at:], []byte("::")):
			t.end, t.word = at+2, "::"
		}
		switch last := len(head) - 1; {
		case c == '{':
			if !m.clean(head, c) {
				t.end = m.past(at, '{', '}')
			}
			head = head[:0]
		case c == ';':
			m.clean(head, c)
			head = head[:0]
		case c == '}':
			m.dropBareMacros(head)
			head = head[:0]
		case t.word == ":" && last >= 0 && head[last].in(" public protected private signals slots Q_SIGNALS Q_SLOTS "):
			if !head[last].in(" public protected private ") { // Qt's
				if m.blank(head[last]); last > 0 && head[last-1].in(" public protected private ") {
					last--
				} else {
					m.blank(t)
				}
			}
			m.dropBareMacros(head[:last])
			head = head[:0]
		default:
			head = append(head, t)
		}
		at = t.end
	}
	m.dropBareMacros(head)
}

// dropBareMacros blanks what can only be macros that take no semicolon.
func (m *masker) dropBareMacros(tokens []token) {
	if !slices.ContainsFunc(tokens, func(t token) bool { return !t.isWord() && t.word != "(" }) {
		m.blank(tokens...)
	}
}

// clean blanks the macros in the head of one declaration, and reports whether
// the brace that ends it holds more declarations.
func (m *masker) clean(head []token, end byte) (holdsDeclarations bool) {
	const longHead = 200
	if len(head) == 0 || len(head) > longHead {
		return false
	}
	if i := slices.IndexFunc(head, func(t token) bool { return t.in(" namespace template using typedef extern ") }); i > 0 && head[0].isMacro() {
		m.dropBareMacros(head[:i])
		head = head[i:]
	}
	head = withoutTypeArguments(head)
	if len(head) > 1 && head[0].word == "extern" && head[1].word == `"` {
		if head = head[min(3, len(head)):]; len(head) == 0 {
			return true
		}
	}
	if i := slices.IndexFunc(head, func(t token) bool { return t.in(typeWords) }); i >= 0 && end == '{' && m.cleanType(head[:i], head[i+1:]) {
		return head[i].word != "enum"
	}
	if end == '{' && len(head) >= 2 && m.nameTest(head) || len(head) == 0 || head[0].in(" using static_assert ") {
		return false
	}
	m.cleanDeclarator(head)
	return false
}

// withoutTypeArguments leaves out `template` and what stands in angle brackets.
func withoutTypeArguments(head []token) (rest []token) {
	depth := 0
	for i, t := range head {
		switch {
		case t.word == "<" && i > 0 && head[i-1].isWord() && head[i-1].word != "operator":
			depth++
		case depth > 0:
			if t.word == ">" {
				depth--
			}
		case t.word != "template":
			rest = append(rest, t)
		}
	}
	return rest
}

// cleanType handles `class API Name : Base`, given what stands on each side of
// the keyword. It reports false for a function or variable of such a type.
func (m *masker) cleanType(before, after []token) bool {
	if i := slices.IndexFunc(after, func(t token) bool { return t.in(" : final ") }); i >= 0 {
		after = after[:i]
	}
	for i, t := range after {
		if !t.isWord() && !t.in(" :: [ ") && (t.word != "(" || i == 0 || !after[i-1].isMacro() && after[i-1].word != "alignas") {
			return false
		}
	}
	for len(after) > 1 && after[0].isMacro() && after[1].word != "::" {
		size := 1
		if after[1].word == "(" {
			size++
		}
		m.blank(after[:size]...)
		after = after[size:]
	}
	if len(before) > 0 && before[0].isMacro() {
		m.dropBareMacros(before)
	}
	return true
}

// nameTest makes a function of a macro that defines a test: TEST(Suite, Name)
// reads as Suite::Name, and TEST_CASE("text") keeps the macro's name.
func (m *masker) nameTest(head []token) bool {
	name, list := head[len(head)-2], head[len(head)-1]
	if !head[0].isMacro() || !name.isMacro() || list.word != "(" || !strings.Contains(name.word, "TEST") && !bytes.Contains(m.code[list.start:list.end], []byte(`"`)) {
		return false
	}
	m.dropBareMacros(head[:len(head)-2])
	inside := m.code[list.start+1 : list.end-1]
	words, comma := lang.Names(string(inside)), bytes.Index(inside, []byte(", "))
	if len(words) == 0 || len(words) > 2 || len(words) == 2 && comma < 0 || bytes.ContainsAny(inside, `"(<`) || m.text[list.end] != ' ' {
		m.blank(token{start: list.start + 1, end: list.end - 1})
		return true
	}
	m.blank(name, token{start: list.start, end: list.start + 1})
	copy(m.text[name.start:], "int")
	if comma >= 0 {
		copy(m.text[list.start+1+comma:], "::")
	}
	copy(m.text[list.end-1:], "()")
	return true
}

// cleanDeclarator leaves a function or variable one type and one name.
func (m *masker) cleanDeclarator(head []token) {
	var words []token // each a type, a name or a macro
	i, builtin := 0, false
scan:
	for ; i < len(head); i++ {
		t := head[i]
		called := i+1 < len(head) && head[i+1].word == "("
		switch {
		case t.in(specifiers), t.in(" * & :: ~ "), t.word == "[" && len(words) < 2:
		case t.in(builtins):
			if !builtin {
				words, builtin = append(words, t), true
			}
		case t.in(" decltype alignas ") && called:
			if i++; t.word == "decltype" {
				words = append(words, t)
			}
		case !t.isWord():
			break scan
		case i > 0 && (head[i-1].word == "::" || head[i-1].word == "~" && i > 1 && head[i-2].word == "::"):
			if t.word == "operator" {
				break scan
			}
		case t.isMacro() && called && len(words) >= 2 && !words[len(words)-1].isMacro() && !words[len(words)-1].in(builtins) && i+2 == len(head):
			m.blank(t, head[i+1]) // int count GUARDED_BY(lock)
			i++
		case t.isMacro() && called && i+2 < len(head) && head[i+2].isWord() && !head[i+2].in(trailers[len(" const"):]):
			m.blank(head[i+1]) // EXPORT(int) name()
			words, i = append(words, t), i+1
		default:
			if words = append(words, t); t.word == "operator" {
				break scan
			}
		}
	}
	// Capitals are likeliest to be macros, and then what comes first.
	surplus := len(words) - 2
	for _, macros := range []bool{true, false} {
		for j, t := range words {
			isName := j == len(words)-1 && (!t.isMacro() || !macros || i < len(head) && head[i].word == "(")
			if surplus > 0 && t.isMacro() == macros && !isName && !t.in(builtins) && !bytes.ContainsAny(m.code[t.end:min(len(m.code), t.end+1)], ":<") {
				m.blank(t)
				surplus--
			}
		}
	}
	// void wait() REQUIRES(lock) NOEXCEPT
	if i += slices.IndexFunc(head[i:], func(t token) bool { return t.in(" ( [ = ") }); i < 0 || i >= len(head) || !head[i].in(" ( [ ") {
		return
	}
	for i++; i < len(head) && (head[i].isMacro() || head[i].in(trailers) || head[i].in(" ( [ ")); i++ {
		if head[i].isMacro() || head[i].word == "(" && head[i-1].isMacro() {
			m.blank(head[i])
		}
	}
}
