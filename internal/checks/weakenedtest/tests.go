package weakenedtest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// test is one test case in one version of a file.
type test struct {
	name   string
	path   string      // of its file
	group  string      // the names of the classes and suites that hold it
	node   syntax.Node // a function, or the call that declares it
	parent *test
	inner  []syntax.Node // the tests within it
	mark   syntax.Node   // what turns it off from outside its body
	only   syntax.Node   // what picks other tests to run alone

	twin     *test // in the other version
	replaced bool  // other tests stand where it stood
}

// off returns what keeps t from running. It looks in the body, which may cost a parse.
func (t *test) off() syntax.Node { return cmp.Or(t.mark, skipStatement(t.node), t.only) }

// untouched reports whether t reads as its twin does.
func (t *test) untouched() bool { return t.node.Text() == t.twin.node.Text() }

func (t *test) deleted() bool { return t.twin == nil && !t.replaced }

// scope is what the code around a test does to it.
type scope struct {
	group   string
	parent  *test
	off     syntax.Node
	focused bool
}

// finder lists a file's tests.
type finder struct {
	tree     *syntax.File
	path     string
	testFile bool // so that a name is enough to make a test
	tests    []*test
	only     syntax.Node
	others   []*test // those outside every only
}

// findTests reads tree as that of a file at path, which may be a test file under another name.
func findTests(tree *syntax.File, path string, testFile bool) []*test {
	if tree == nil {
		return nil
	}
	f := &finder{tree: tree, path: path, testFile: testFile}
	f.search(tree.Root(), scope{off: fileMark(tree.Root())})
	for _, t := range f.others {
		t.only = f.only
	}
	return f.tests
}

func (f *finder) search(holder syntax.Node, s scope) {
	for n := range holder.Children() {
		switch call, isCall := code.AsCall(n); {
		case isCall && f.testFile:
			f.call(call, s)
		case n.Is(lang.Owner):
			inner := s
			inner.group, inner.off = s.group+" "+n.Slot(lang.Title).Text(), cmp.Or(s.off, skipMark(n))
			f.search(n, inner)
		case n.Is(lang.Function) && s.parent == nil:
			f.function(n, s)
		default:
			f.search(n, s)
		}
	}
}

func (f *finder) add(name string, n syntax.Node, s scope) scope {
	t := &test{name: name, path: f.path, group: s.group, node: n, parent: s.parent, mark: s.off}
	if f.tests = append(f.tests, t); !s.focused {
		f.others = append(f.others, t)
	}
	if s.parent != nil {
		s.parent.inner = append(s.parent.inner, n)
	}
	s.parent, s.group = t, s.group+" "+name
	return s
}

func (f *finder) function(n syntax.Node, s scope) {
	function := f.tree.Outline().Around(n)
	if function == nil || function.Node != n || function.Name == "" {
		f.search(n, s)
		return
	}
	name, marks := function.Name, decorators(n)
	marked := func(words string) bool {
		return slices.ContainsFunc(marks, func(d syntax.Node) bool {
			names := lang.Names(head(d))
			return len(names) > 0 && code.OneOf(names[len(names)-1], words)
		})
	}
	lower := strings.ToLower(name)
	macro, _, _ := strings.Cut(n.Text(), "(")
	switch {
	case marked("fixture") || name == "TestMain":
		return
	case code.OneOf(macro, "TEST TEST_F TEST_P TYPED_TEST TEST_IMPL TEST_CASE BOOST_AUTO_TEST_CASE"):
		_, arguments, _ := strings.Cut(n.Text(), "(")
		arguments, _, _ = strings.Cut(arguments, ")")
		if strings.Contains(arguments, "DISABLED_") {
			s.off = cmp.Or(n.Slot(lang.Title), n)
		}
		name = strings.ReplaceAll(strings.Join(lang.Names(arguments), "."), "DISABLED_", "")
	case marked("test Test rstest ParameterizedTest RepeatedTest TestFactory Fact Theory TestMethod TestCase"):
	case f.testFile && strings.Contains(f.tree.Lines(function.DocStart, function.Start), "@test"):
	case !f.testFile || !strings.HasPrefix(lower, "test") || f.needsMark():
		return
	case f.tree.Language.Family == lang.Go && name[0] != 'T':
		return
	}
	s.off = cmp.Or(s.off, skipMark(n))
	// Other bodies need not be unfolded.
	if s = f.add(name, n, s); strings.Contains(n.Text(), `.Run("`) {
		f.search(n, s)
	}
}

// needsMark reports whether a name alone makes no test in this file.
func (f *finder) needsMark() bool {
	l := f.tree.Language
	return l.Family == lang.Script || l.Tests.Marks != nil || l.Kin == lang.Java && !code.ContainsAny(f.tree.Text, "TestCase junit.framework")
}

// call reads the forms it("…", body), describe.skip("…", body) and t.Run("…", body).
func (f *finder) call(call code.Call, s scope) {
	const (
		cases  = "it test specify scenario xit xtest xspecify xscenario fit It XIt PIt FIt"
		suites = "describe context suite xdescribe xcontext fdescribe Describe Context XDescribe PDescribe FDescribe"
	)
	n := call.Node
	names := lang.Names(head(n))
	if len(names) > 1 && code.OneOf(names[0], "Deno QUnit RSpec t") {
		names = names[1:]
	}
	has := func(list string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return code.OneOf(name, list) })
	}
	title := call.Arg(0)
	isSuite := len(names) > 0 && (code.OneOf(names[0], suites) || names[0] == "test" && has("describe"))
	isCase := len(names) > 0 && code.IsString(title) && !has("step use extend info") &&
		(code.OneOf(names[0], cases) || s.parent != nil && call.Name == "Run" && code.IsFunction(call.Arg(1)))
	if !isSuite && !isCase {
		f.search(n, s)
		return
	}
	mark := cmp.Or(n.Slot(lang.Callee, lang.Name), n)
	switch {
	case has("skip todo fixme failing fails") || strings.ContainsAny(names[0][:1], "xXP"):
		s.off = cmp.Or(s.off, mark)
	case has("only fit fdescribe FIt FDescribe"):
		f.only, s.focused = mark, true
	}
	for _, option := range call.Args()[min(1, len(call.Args())):] {
		if text := code.Key(option); !code.IsFunction(option) && (text == ":skip" || code.ContainsAny(text, `skip:true skip:" todo:true`)) {
			s.off = cmp.Or(s.off, option)
		}
	}
	name := strings.Trim(title.Text(), "\"'`")
	if isSuite {
		s.group += " " + name
		f.search(n, s)
	} else {
		f.search(n, f.add(name, n, s))
	}
}

// head is a call or a decorator up to its first arguments.
func head(n syntax.Node) string {
	const long = 120
	text := n.Text()[:min(len(n.Text()), long)]
	if end := strings.IndexAny(text, "(\"'`{=<"); end >= 0 {
		text = text[:end]
	}
	if call, ok := code.AsCall(n); ok && call.Arguments.Ok() {
		text = text[:min(len(text), call.Arguments.StartByte()-n.StartByte())]
	}
	return text
}

// decorators lists those of a declaration, whether they stand before it or in it.
func decorators(n syntax.Node) (found []syntax.Node) {
	for before := n.Prev(); before.Is(lang.Decorator, lang.Comment); before = before.Prev() {
		if !before.IsComment() {
			found = append(found, before)
		}
	}
	start := n.Slot(lang.Title, lang.Body).StartByte()
	for child := range n.Children() {
		if child.StartByte() >= start {
			break
		}
		child.Walk(func(inner syntax.Node) bool {
			if inner.Is(lang.Decorator) {
				found = append(found, inner)
			}
			return !inner.Is(lang.Decorator)
		})
	}
	return found
}

// skipMark returns the decorator that turns a test or a class of tests off for good.
func skipMark(n syntax.Node) syntax.Node {
	for _, d := range decorators(n) {
		if skips(head(d), d) || code.ContainsAny(code.Key(d), `enabled=false Skip=" .disabled( cfg(any()) cfg(false)`) {
			return d
		}
	}
	return syntax.Node{}
}

func skips(name string, n syntax.Node) bool {
	names := lang.Names(name)
	return len(names) > 0 && code.OneOf(names[len(names)-1], "skip Disabled Ignore ignore expectedFailure") ||
		code.ContainsAny(code.Key(n), "skipif(True skipIf(True skipUnless(False xfail(True xfail(reason xfail(strict") || strings.HasSuffix(n.Text(), "xfail")
}

// fileMark returns what turns off every test of a file.
func fileMark(root syntax.Node) syntax.Node {
	for n := range root.Children() {
		text := n.Text()
		if code.OneOf(code.Squeeze(text[:min(len(text), 40)]), "//go:buildignore //+buildignore //go:buildnever") ||
			strings.HasPrefix(text, "pytestmark") && skips(strings.Split(text, "(")[0], n) || strings.HasPrefix(text, "pytest.skip(") {
			return n
		}
	}
	return syntax.Node{}
}

// skipStatement returns the statement that ends a test early whatever happens.
func skipStatement(t syntax.Node) syntax.Node {
	const calls = "Skip SkipNow Skipf skipTest skip xfail fixme pending SkipTest markTestSkipped markTestIncomplete GTEST_SKIP XCTSkip Ignore Inconclusive"
	if !code.ContainsAny(t.Text(), "kip return xfail fixme pending Incomplete SKIP Ignore Inconclusive assume") {
		return syntax.Node{}
	}
	body := t.Slot(lang.Body)
	if call, ok := code.AsCall(t); ok {
		for _, part := range slices.Concat(call.Args(), t.Parts()) {
			if code.IsFunction(part) {
				body = part.Slot(lang.Body)
			}
		}
	}
	if only := body.Part(0); code.IsBlock(only) && !body.Part(1).Ok() {
		body = only
	}
	statements := body.Parts()
	for i, statement := range statements {
		n := code.Unwrap(statement)
		if n.Is(lang.Return) && !n.Part(0).Ok() && i < len(statements)-1 {
			return n
		}
		if n.Is(lang.Throw, lang.Jump) {
			n = n.Part(-1)
		}
		call, isCall := code.AsCall(n)
		receiver := strings.TrimSuffix(call.Receiver.Text(), ".T()")
		ours := len(receiver) <= 1 || code.OneOf(receiver, "self this $this tb ctx context test pytest unittest suite Assert")
		if isCall && ours && code.OneOf(call.Name, calls) && (!call.Arg(0).Ok() || strings.ContainsAny(call.Arg(0).Text(), `"'`) || strings.HasPrefix(call.Name, "Skip")) ||
			isCall && code.ContainsAny(code.Key(n), "assumeTrue(false assumeFalse(true") && strings.HasPrefix(call.Name, "assume") || n.Text() == "skip" {
			return n
		}
	}
	return syntax.Node{}
}
