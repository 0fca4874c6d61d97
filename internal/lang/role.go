package lang

// Role is something that a node can be, whatever its grammar calls it. A kind
// may have several roles. The capitalised words below are a role's slots.
type Role uint8

// The roles that an outline needs.
const (
	Function   Role = iota // a unit of review if it has a Body; Title, Holder, Parameters, Result
	Owner                  // a class or module, which lends its Title to what it holds
	Identifier             // a name of any sort
	Comment                // or a line continuation
	Call                   // Callee, Arguments
	MethodCall             // a Call that has no Callee, but its own Object and Name
	Member                 // Object, Property, Optional
	Closure                // part of the function that holds it, even if it is a Function too
	Decorator              // or an annotation or attribute
	Decorated              // holds a declaration with its decorators
	Introducer             // a statement or variable that may only introduce a declaration
	Primitive              // a built-in type's name
	Block                  // its children are statements
	Quoted                 // a string, template, character or pattern literal

	// What else a language with no reader of its own declares and uses.

	Namespace   // an Owner that is no type
	Constructor // a Function that runs when its Owner is instantiated
	Declarator  // declares each Title: a constant, field, variable, macro or prototype
	Alias       // a Declarator of a type
	Binder      // declares each Identifier among its children
	Tokens      // code that the grammar leaves as text, such as a macro's body

	// Expressions.

	Argument      // holds one, as its last part; its Key is its label
	Variable      // an Identifier that can stand for a value
	Self          // this or self
	Shorthand     // a variable that is also its own key in an object
	Number        // a literal
	Character     // a Quoted one
	Regex         // a Quoted pattern
	Interpolation // a value within a Quoted
	Markup        // text between tags
	Parentheses   // around one expression
	Values        // expressions with commas between, and no brackets
	Targets       // the same on the left of an assignment
	Destructuring // a pattern that takes a value apart
	Tuple         // a literal
	List          // a literal
	Map           // a literal map or object
	Set           // a literal
	Spread        // puts a collection's elements in its own place
	Comprehension // builds a collection from a loop
	Filter        // the test of a Comprehension
	Index         // Object, Key
	Binary        // two operands; Operator
	Unary         // a sign, or a negation if it starts with !
	Not           // a negation in words
	Await         // waits for its first part
	Generic       // gives its first part type arguments
	Macro         // a Call whose Arguments are bare tokens
	Transparent   // has the value of its first part
	Cast          // Value
	TypeAssertion // panics unless its Object has the Type
	Propagate     // returns the failure of its first part to the caller

	// Statements.

	ExpressionStatement // throws its value away
	Assignment          // Left or Name, Operator, Right or Value
	Declaration         // declares a Left, Name or Pattern, with a Right or Value
	Declarations        // a statement that holds some of those
	Constant            // an Assignment or Declaration that counts as constant outside functions
	Increment           // or a decrement
	If                  // a statement; Initializer, Condition, Then, Otherwise
	Choice              // any other if: an expression, or a later branch of a chain
	Else                // a clause around the Otherwise
	Loop                // Body, and the Right or Value that it runs over
	While               // a Loop that may have a Condition
	LoopHeader          // holds a While's Condition
	Switch              // Tested
	Case                // one of a Switch
	Assert              // Tested
	Return              // its parts are its values
	Jump                // break, continue or goto
	Throw               // or raise
	Try                 // Body, Resources; its Handlers are its children
	Handler             // Caught, Binding, Body
	CaughtList          // stands between a Handler and the types that it catches
	Finally             // the clause
	Defer               // runs a call when the function ends
	Spawn               // starts a call on another thread
	Resource            // a Value that is released when its block ends
	Synchronized        // a block that holds a lock
	Delete              // removes an element

	// Declarations.

	Import           // the statement
	Export           // the statement
	Specifier        // holds one name of an Import or Export
	Method           // a Function within a type, or with a Receiver
	Modifiers        // the list of them
	Visibility       // a modifier that makes a field of a parameter
	SelfParameter    // a parameter that callers do not pass
	DefaultParameter // Name or Left, Value or Right
	FunctionType     // the type of a function
	ObjectType       // a type that lists its members and has no name
	Variant          // a case of an enum that is called to make a value

	// RoleCount is the number of roles.
	RoleCount
)
