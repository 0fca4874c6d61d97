package rust

import (
	"strings"

	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

func (*resolver) Doubt(n syntax.Node) string {
	for ; n.Ok(); n = n.Parent() {
		for above := n.Prev(); above.Kind() == "attribute_item"; above = above.Prev() {
			if text := above.Text(); strings.HasPrefix(text, "#[cfg(") && text != "#[cfg(test)]" {
				return "it is compiled in some builds only"
			}
		}
	}
	return ""
}

// Dispensable holds for a test, and for a method that a trait or a derive may supply.
func (*resolver) Dispensable(d xref.Def) bool {
	owner := d.Owner()
	return owner != nil && owner.Kind == syntax.ImplDecl && (owner.Bases != nil || rustCommonMethods.Has(d.Name)) ||
		strings.HasSuffix(d.Node.Prev().Text(), "test]")
}
