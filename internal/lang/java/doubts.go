package java

import (
	"path"
	"slices"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/xref"
)

// Supplier doubts a removed type when the change adds a library, whose name says
// nothing of the classes in it.
func (*resolver) Supplier(_ *xref.Query, b *xref.Break, files []collect.File) string {
	if b.Gaps[0].Owner == "" && b.Noun == "type" && b.Successor == "" && slices.ContainsFunc(files, addsLibrary) {
		return "a new dependency may provide it"
	}
	return ""
}

func addsLibrary(f collect.File) bool {
	return xref.WordList("pom.xml build.gradle build.gradle.kts").Has(path.Base(f.Path)) && xref.Gains(f, "<dependency>", "implementation", "api(", "api ")
}
