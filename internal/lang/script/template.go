package script

import (
	"bytes"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/xref"
)

// masker writes a component's mask.
type masker struct {
	*component
	text       string
	bytes, out []byte
	// template says to expose the template's expressions.
	template bool
	// used is the offset just past the last byte that was exposed.
	used int
	// unclosed counts the braces that nothing closes.
	unclosed int
}

// closing is the distance to the brace that closes the one at an offset, or 0.
// It stops looking in a text that has many unclosed, since each costs a search.
func (m *masker) closing(at int) int {
	const maxUnclosed = 100
	if m.unclosed == maxUnclosed {
		return 0
	}
	distance := lang.Closing(m.bytes[at:])
	if distance == 0 {
		m.unclosed++
	}
	return distance
}

// markup passes over the text between two offsets, which holds no script.
func (m *masker) markup(at, end int) {
	past := func(closer string) int {
		if i := strings.Index(m.text[at:end], closer); i >= 0 {
			return at + i + len(closer)
		}
		return end
	}
	for at < end {
		switch rest := m.text[at:end]; {
		case strings.HasPrefix(rest, "<!--"):
			// It stays a comment, so that a suppression in it counts.
			stop := past("-->")
			if stop-at >= len("<!---->") && m.text[stop-2:stop] == "->" {
				copy(m.out[at:], "/*")
				copy(m.out[stop-2:], "*/")
			}
			at, m.used = stop, stop
		case strings.HasPrefix(rest, "<style"):
			at = past("</style")
		case strings.HasPrefix(rest, "<script"):
			at = past("</script")
		case !m.template:
			at++
		case rest[0] == '<' && len(rest) > 1 && lang.IsWordByte(rest[1]):
			at = m.tag(at, end)
		case rest[0] == '{':
			at = m.braces(m, at)
		default:
			at++
		}
	}
}

// tag exposes an opening tag's component and attributes, and returns its end.
func (m *masker) tag(at, end int) int {
	until := func(stops string) int {
		if i := strings.IndexAny(m.text[at:end], stops); i >= 0 {
			return at + i
		}
		return end
	}
	const space = " \t\r\n"
	at++
	if name := m.text[at:until(space+"/>")]; xref.Capitalised(name) && !strings.ContainsAny(name, "-:") {
		m.word(at, at+len(name))
	}
	for at = until(space + ">"); at < end && m.text[at] != '>'; {
		if m.text[at] == '{' {
			at = m.braces(m, at)
			continue
		}
		start, nameEnd := at, until(space+"=>{")
		if at = nameEnd; at < end-1 && m.text[at] == '=' {
			switch at++; m.text[at] {
			case '"', '\'':
				at++
				at = min(end, until(m.text[at-1:at])+1)
			case '{':
				at = min(end, at+m.closing(at)+1)
			default:
				at = until(space + ">")
			}
		}
		if nameEnd > start {
			m.attribute(m, start, nameEnd, min(nameEnd+1, at), at)
		}
		at = max(at, start+1)
	}
	return at
}

// word exposes a name as a statement. The byte before it must be free.
func (m *masker) word(start, end int) {
	m.out[start-1], m.used = ';', end
	copy(m.out[start:], m.text[start:end])
}

// expression exposes the text from start to end, as the element of a list whose
// brackets take the place of the bytes at open and shut.
func (m *masker) expression(open, start, end, shut int) {
	if open < m.used || start >= end {
		return
	}
	m.out[open], m.out[shut] = '[', ']'
	if free := bytes.LastIndexByte(m.out[m.used:open], ' '); free >= 0 {
		m.out[m.used+free] = ';'
	} else if m.used > 0 && m.out[m.used-1] == ']' {
		m.out[m.used-1], m.out[open] = ',', ' '
	}
	copy(m.out[start:], m.text[start:end])
	m.used = shut + 1
}

var vueLoop = pattern(`\s(?:in|of)\s`)

func vueAttribute(m *masker, start, nameEnd, open, end int) {
	name := m.text[start:nameEnd]
	directive := name[0] == ':' || name[0] == '@' || strings.HasPrefix(name, "v-") && !strings.HasPrefix(name, "v-slot")
	if !directive || end-open < 2 || m.text[open] != m.text[end-1] || m.text[open] != '"' && m.text[open] != '\'' {
		return
	}
	from, value := open+1, m.text[open+1:end-1]
	if found := vueLoop().FindStringIndex(value); name == "v-for" && found != nil {
		from += found[1]
	}
	m.expression(open, from, end-1, end-1)
	if handler := name[0] == '@' || strings.HasPrefix(name, "v-on:"); handler && m.out[open] == '[' && (strings.Contains(value, ";") || xref.HasWord(value, "if")) {
		m.out[open], m.out[end-1] = '{', '}' // it holds statements
	}
}

func vueBraces(m *masker, at int) int {
	shut := at + m.closing(at)
	if !strings.HasPrefix(m.text[at:], "{{") || shut == at || m.text[shut-1] != '}' {
		return at + 1
	}
	m.expression(at+1, at+2, shut-1, shut-1)
	return shut + 1
}

var svelteDirective = pattern(`^(?:use|transition|in|out|animate):([\w$]+)`)

func svelteAttribute(m *masker, start, nameEnd, at, end int) {
	if found := svelteDirective().FindStringSubmatchIndex(m.text[start:nameEnd]); found != nil {
		m.word(start+found[2], start+found[3])
	}
	for at < end {
		if m.text[at] == '{' {
			at = svelteBraces(m, at)
		} else {
			at++
		}
	}
}

// svelteBlock matches a block's or a tag's text, with its expression in a group.
var svelteBlock = pattern(`(?s)^\s*(?:#each\s(.*?)(?:\sas\s.*)?|#await\s(.*?)(?:\s(?:then|catch)\b.*)?|@const\s[^=]*=(.*)|` +
	`(?:#if|:else\s+if|#key|@html|@render|@attach|@debug)\s(.*)|([^#:/@\s].*))$`)

func svelteBraces(m *masker, at int) int {
	shut := at + m.closing(at)
	if shut == at {
		return at + 1
	}
	found := svelteBlock().FindStringSubmatchIndex(m.text[at+1 : shut])
	for i := 2; i < len(found); i += 2 {
		if found[i] >= 0 {
			m.expression(at, at+1+found[i], at+1+found[i+1], shut)
		}
	}
	return shut + 1
}
