package sharedwrite

import (
	"strings"
	"unicode"

	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// lockedFields returns, for each field that a file's methods write under a lock,
// the name of one such method. A key is the type and the field.
func lockedFields(file *syntax.File) map[string]string {
	found := map[string]string{}
	if !code.ContainsAny(file.Text, ".Lock() synchronized") {
		return found
	}
	for _, f := range file.Outline().Functions {
		if !code.ContainsAny(f.Node.Text(), ".Lock() synchronized") {
			continue
		}
		for n := range code.Within(f.Node) {
			if field := fieldOf(&f, written(n)); field != "" && (isLocked(n) || isSynchronized(n)) {
				found[field] = f.Name
			}
		}
	}
	return found
}

// fieldOf is the type and the field that a method's target names, or "".
func fieldOf(method *syntax.Function, target syntax.Node) string {
	member, ok := code.AsMember(container(target))
	if !ok || member.Object.Text() != "this" && member.Object.Text() != code.Receiver(method.Node) {
		return ""
	}
	return strings.TrimSuffix(method.Qualified, method.Name) + member.Name
}

func isSynchronized(n syntax.Node) bool {
	for up := range code.Ancestors(n) {
		if up.Is(lang.Synchronized) || up.Is(lang.Method) && code.Mentions(up.Part(0).Text(), "synchronized") {
			return true
		}
	}
	return false
}

// isEntry reports whether outsiders call a method, and so hold none of its locks.
func isEntry(method *syntax.Function) bool {
	if !method.Node.Is(lang.Method) || code.HasWord(method.Name, "locked unsafe init with use") {
		return false
	}
	if method.Node.Language().Family == lang.Go {
		return unicode.IsUpper(rune(method.Name[0]))
	}
	return code.Mentions(method.Node.Part(0).Text(), "public")
}
