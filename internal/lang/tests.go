package lang

import (
	"path"
	"slices"
	"strings"
)

// Tests holds a language's conventions for test code, beyond those that
// [IsTest] knows for all.
type Tests struct {
	// Folders hold only tests, and Endings end the name of a test file. Both are in lower case.
	Folders, Endings []string
	// Marks, if set, reports whether a decorator makes test code of what follows
	// it, in any file.
	Marks func(decorator string) bool
}

var (
	testFolders    = strings.Fields("test tests testdata test-data test_data fixture fixtures mock mocks snapshots e2e evals benches")
	testWords      = strings.Fields("test tests conftest fixture fixtures")
	fixtureFolders = strings.Fields("testdata fixtures fixture testfixtures test-fixtures test_fixtures test_data compile_fail")
)

// IsTest reports whether a path is that of a test, or of what only tests use.
func IsTest(name string) bool {
	own := &Of(name).Tests
	folder, base := path.Split(name)
	for part := range strings.SplitSeq(strings.ToLower(folder), "/") {
		if slices.Contains(testFolders, strings.Trim(part, "_")) || slices.Contains(own.Folders, part) ||
			strings.HasSuffix(part, "-tests") || strings.HasSuffix(part, "_tests") || strings.HasSuffix(part, ".tests") {
			return true
		}
	}
	words, lower := Words(strings.TrimSuffix(base, path.Ext(base))), strings.ToLower(base)
	return len(words) > 0 && (words[0] == "test" || slices.Contains(testWords, words[len(words)-1])) ||
		strings.Contains(lower, ".spec.") || strings.Contains(lower, ".test.") || strings.Contains(lower, "_spec.rb") ||
		slices.ContainsFunc(own.Endings, func(ending string) bool { return strings.HasSuffix(lower, ending) })
}

// IsFixture reports whether a path is that of sample input, which need not work.
func IsFixture(name string) bool {
	for part := range strings.SplitSeq(path.Dir(name), "/") {
		if slices.Contains(fixtureFolders, strings.Trim(part, "_")) {
			return true
		}
	}
	return strings.Contains(name, "tests/ui/")
}
