package missingcase

import (
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/xref"
)

type enum struct {
	name    string
	members []member
}

type member struct {
	name string
	line int
}

func (e enum) has(m member) bool {
	return slices.ContainsFunc(e.members, func(own member) bool { return own.name == m.name })
}

// The first lines of the forms of an enum, and what starts a member in each.
var (
	braced   = code.Pattern(`^[\w\s()@]*?\benum\s+(?:class\s+|struct\s+)?(\w*)[^{;=]*(?:\{|$)`)
	class    = code.Pattern(`^(\s*)class (\w+)\(.*(?:Enum|Choices)\):`)
	union    = code.Pattern(`^(?:export )?(?:type )?(\w+) *(?:: *TypeAlias *)?= *(?:$|["'][\w -]+["'] *\||(?:\w+\.)?Literal\[)`)
	constant = code.Pattern(`^\s*(\w+)(?:\s+(\w+))?\s*(=.*?)?\s*(?://.*)?$`)
	assigned = code.Pattern(`^(\s+)([A-Za-z]\w*) *=`)
	option   = code.Pattern(`["']([\w -]+)["']`)
	noise    = code.Pattern(`//.*|/\*.*?\*/|^\s*/?\*.*|"[^"]*"|#\[.*\]|^\s*\[.*\]|@\w+|^\s*#.*`)
)

// enums reads them from the text, since they look much the same in every language.
func enums(v *checks.Version) (found []enum) {
	family := v.Tree.Language.Family
	for line := 1; line <= v.Len(); line++ {
		var e enum
		switch text := v.Line(line); {
		case family == lang.Go:
			if strings.TrimSpace(text) == "const (" {
				e = readConstants(v, line)
			}
		case family == lang.Python && strings.Contains(text, "class ") && class().MatchString(text):
			e = readClass(v, line)
		case family != lang.Python && strings.Contains(text, "enum") && braced().MatchString(text):
			e = readBraced(v, line)
		case (family == lang.Script && strings.Contains(text, "type ") || strings.Contains(text, "Literal[")) && union().MatchString(text):
			e = readUnion(v, line)
		}
		if len(e.members) > 0 {
			found = append(found, e)
		}
	}
	return found
}

func readConstants(v *checks.Version, start int) (e enum) {
	for line := start + 1; line <= v.Len() && strings.TrimSpace(v.Line(line)) != ")"; line++ {
		match := constant().FindStringSubmatch(v.Line(line))
		if match == nil {
			continue
		}
		if e.name == "" && e.members == nil && (match[2] != "" || strings.Contains(match[3], "iota")) {
			if e.name = match[2]; e.name == "" {
				e.name = match[1]
			}
		}
		if e.name != "" && match[1] != "_" && (match[2] == e.name || match[3] == "" || strings.Contains(match[3], "iota")) {
			e.members = append(e.members, member{match[1], line})
		}
	}
	return e
}

func readClass(v *checks.Version, start int) enum {
	header := class().FindStringSubmatch(v.Line(start))
	e := enum{name: header[2]}
	for line := start + 1; line <= v.Len(); line++ {
		text := v.Line(line)
		if trimmed := strings.TrimLeft(text, " \t"); trimmed != "" && len(text)-len(trimmed) <= len(header[1]) || strings.HasPrefix(trimmed, "def ") {
			break
		}
		if match := assigned().FindStringSubmatch(text); match != nil {
			e.members = append(e.members, member{match[2], line})
		}
	}
	return e
}

func readUnion(v *checks.Version, start int) enum {
	e := enum{name: union().FindStringSubmatch(v.Line(start))[1]}
	for line := start; line <= v.Len(); line++ {
		text := strings.TrimSpace(v.Line(line))
		if line > start && !code.IsCommentLine(text) && strings.IndexAny(text, `|"'`) != 0 {
			break
		}
		for _, match := range option().FindAllStringSubmatch(text, -1) {
			e.members = append(e.members, member{match[1], line})
		}
	}
	return e
}

// readBraced takes the first name of each entry between the braces, where an
// entry starts after a comma or with the word case.
func readBraced(v *checks.Version, start int) enum {
	e := enum{name: braced().FindStringSubmatch(v.Line(start))[1]}
	depth, wanted, keyword := 0, true, false
	for line := start; line <= v.Len() && (depth > 0 || line <= start+1); line++ {
		text := strings.TrimSpace(v.Line(line))
		if strings.HasPrefix(text, "//") {
			continue
		} else if strings.ContainsAny(text, `/*"#[@`) {
			text = noise().ReplaceAllString(text, " ")
		}
		for i := 0; i < len(text); i++ {
			switch c := text[i]; {
			case c == '{' || c == '(' && depth > 0:
				depth++
			case c == '}' || c == ')' && depth > 0:
				if depth--; depth <= 0 {
					return e
				}
			case depth != 1:
			case c == ';' && !keyword:
				return e
			case c == ',':
				wanted = true
			case lang.IsWordByte(c):
				name := xref.LeadingWord(text[i:])
				if i += len(name) - 1; name == "case" {
					wanted, keyword = true, true
				} else if wanted {
					e.members, wanted = append(e.members, member{name, line}), false
				}
			}
		}
	}
	return e
}
