package xref

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// typeShapes are the ways in which the outline languages write a value's type. Each captures the type's last name.
var typeShapes = sync.OnceValue(func() (shapes struct{ before, after, made, extended *regexp.Regexp }) {
	const qualifier, arguments = `(?:\w*(?:\.|::|\\))*?`, `(?:<(?:[^<>]|<[^<>]*>)*>)`
	// Cart cart, unique_ptr<Cart> cart, vector<int> cart, std::string cart
	shapes.before = regexp.MustCompile(`(?:\w+_ptr<[\w: ]*?(\w+)>|(\w+)` + arguments + `|::(\w+)|\b([A-Z]\w*))[ \t*&?]+\$?$`)
	// cart: Cart, cart = new Cart(), cart = Cart.new
	shapes.after = regexp.MustCompile(`^(?:\s*:\s+(?:inout |any |some )?(?:\w+\.)*([A-Z]\w*)|\s*=\s*(?:new\s+` + qualifier + `(\w+)\s*[({<;]|` +
		qualifier + `([A-Z]\w*)\.new\b|([A-Z]\w*)` + arguments + `?\())`)
	shapes.made = regexp.MustCompile(`^(?:new\s+)?` + qualifier + `([A-Z]\w*)` + arguments + `?(?:\.new)?$`)
	shapes.extended = regexp.MustCompile(`\(this\s+(?:\w+\.)*(\w+)`)
	return shapes
})

func captured(shape *regexp.Regexp, text string) string {
	if groups := shape.FindStringSubmatch(text); groups != nil {
		return strings.Join(groups[1:], "")
	}
	return ""
}

// receiverNode is the code before the dot of a member's name.
func receiverNode(ref syntax.Ref) syntax.Node {
	up := ref.Node.Parent()
	for up.Ok() && !up.Is(lang.Member, lang.MethodCall) {
		up = up.Parent()
	}
	return up.Slot(lang.Object)
}

// writtenTypes lists the types that the text gives to the receiver of a member:
// the one that it names or constructs, or those beside its variable.
func writtenTypes(source *Source, ref syntax.Ref) (types []string) {
	const reach = 120
	shapes, receiver := typeShapes(), receiverNode(ref).Text()
	if strings.HasPrefix(receiver, "(") && lang.Closing([]byte(receiver)) == len(receiver)-1 {
		receiver = receiver[1 : len(receiver)-1]
	}
	head, _, called := strings.Cut(receiver, "(")
	if called && len(head)+lang.Closing([]byte(receiver[len(head):])) != len(receiver)-1 {
		return nil
	}
	if made := captured(shapes.made, head); made != "" {
		types = append(types, made)
	}
	name := strings.TrimLeft(ref.Expr.X.LastName(), "$@")
	if called || name == "" {
		return types
	}
	// The function's own variable hides those of the file.
	texts := []string{source.File.Text}
	if f := source.File.Outline().Around(ref.Node); f != nil {
		if _, local := inScope(source, syntax.Ref{Name: name, Node: ref.Node}); local || strings.HasPrefix(receiver, "$") {
			texts = []string{f.Node.Text(), source.File.Text}
		}
	}
	for _, text := range texts {
		known := len(types)
		for _, spelling := range []string{name, "$" + name} {
			for at := range WordOffsets(text, spelling) {
				end := at + len(spelling)
				for _, t := range []string{captured(shapes.before, text[max(0, at-reach):at]), captured(shapes.after, text[end:min(len(text), end+reach)])} {
					if t != "" {
						types = append(types, t)
					}
				}
			}
		}
		if len(types) > known {
			break
		}
	}
	return types
}

// onOwner reports whether ref's receiver is written to be of the type that has
// the member d, and whether any type is written for it at all.
func onOwner(d Def, source *Source, ref syntax.Ref) (is, typed bool) {
	if ref.Expr.Op != syntax.MemberOp || isSelf(ref.Expr.X.LastName()) {
		return false, false
	}
	types := writtenTypes(source, ref)
	return slices.Contains(types, d.ownerName()) || slices.Contains(types, captured(typeShapes().extended, headOf(d))), types != nil
}

// stillMeans reports whether ref is likely a use of d, which is gone. A field or
// a common name needs a sign that the receiver is d's owner.
func stillMeans(d Def, source *Source, ref syntax.Ref) bool {
	if !d.IsMember() || !isCommon(d.Name) && !isField(d) {
		return true
	}
	if ref.Expr.Op != syntax.MemberOp || isSelf(ref.Expr.X.LastName()) {
		return tied(d, source, ref) && (!isField(d) || source.Path == d.Source.Path && !isCommon(d.Name))
	}
	if is, typed := onOwner(d, source, ref); typed {
		return is
	}
	return isCommon(d.Name) && tied(d, source, ref) || !isStock(d.Name) && HasWord(source.File.Text, d.ownerName())
}

// isStock reports whether the standard libraries' own values have a member of that name.
func isStock(name string) bool {
	const stock WordList = `add all any append apply args at back begin body build bytes call cancel cause class clear clone close code
		compare contains copy count create current data delete description dispose dup each empty encode end equals erase error execute
		exists fetch filter find first flush format freeze front get has hash headers id include index insert inspect invoke items join key keys
		kind last length lines load lock log map match max merge message method min name next open options params parse path peek pop
		position print push put puts read release remove replace reset resize result reverse run second select set size skip slice sort
		source split start status stop str string sum swap take text trim type unlock update url value values wait where write`
	words := lang.Words(name)
	return len(words) == 1 && stock.Has(words[0]) || len(words) > 1 && isCommon(name)
}

// isField reports whether d is an instance's property that a keyword declares, as in Kotlin and Swift.
func isField(d Def) bool {
	if d.Kind != syntax.VarDecl || !d.IsMember() || !d.NameNode.Ok() || Capitalised(d.Name) {
		return false
	}
	at := d.NameNode.StartByte()
	lead := d.Source.File.Text[at-d.NameNode.Column() : at]
	words := lang.Names(lead[strings.LastIndexAny(lead, "(,{;")+1:])
	return len(words) > 0 && WordList("val var let").Has(words[len(words)-1]) &&
		!slices.ContainsFunc(words, WordList("static override private fileprivate").Has)
}
