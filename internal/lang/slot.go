package lang

// Slot is a part of a node, such as a call's arguments.
type Slot uint8

// The slots. A [Role] says which ones it has.
const (
	Arguments     Slot = iota // the list
	Binding                   // the variable of a handler
	Body                      // of a function, loop or try
	Callee                    // what is called
	Caught                    // the types that a handler takes
	Condition                 // of a branch or loop
	Core                      // followed from a Title or Holder, for as long as there is one, to the name
	Holder                    // the type that a function belongs to, if it is written outside it
	Initializer               // a statement that runs before a Condition
	Key                       // of an element
	Left                      // operand or target
	Name                      // a declaration's own
	Object                    // what a member, element or method is taken from
	OnlyParameter             // a single one without brackets
	Operator                  // the token
	Optional                  // the ?. of a member
	Otherwise                 // what runs when a Condition fails
	Parameters                // the list
	Pattern                   // that a declaration, parameter or case binds
	Property                  // the name of a member
	Receiver                  // a method's, as a list of parameters
	Resources                 // that a try statement opens
	Result                    // a function's declared type
	Right                     // operand or value
	Tested                    // what a switch, case or assertion decides on
	Then                      // what runs when a Condition holds
	Title                     // what an outline calls a function or an owner
	Type                      // as declared
	Value                     // that is given

	// SlotCount is the number of slots.
	SlotCount
)

// Slots says where a node keeps its parts. Each entry lists paths, with spaces
// between them, and the first that leads somewhere counts. A path has steps,
// with slashes between them:
//
//	name      the child in the field name
//	@kind     the first child of a kind, which may be a keyword
//	#2        the third named child, comments aside; #-1 is the last
//	@kind#1   the second child of a kind
//	^  ^kind  the parent; only if it is of a kind
//	!kind     the same node, unless it is of a kind
//
// An empty entry says that there is no such part.
type Slots map[Slot]string

// Conventional holds the fields in which most grammars keep each slot.
var Conventional = Slots{
	Arguments: "arguments", Body: "body", Callee: "function", Condition: "condition", Initializer: "initializer",
	Left: "left", Name: "name", Object: "object", Operator: "operator", Otherwise: "alternative", Parameters: "parameters",
	Pattern: "pattern", Result: "return_type", Right: "right", Then: "consequence", Title: "name", Type: "type", Value: "value",
}
