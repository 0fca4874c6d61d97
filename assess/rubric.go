package assess

// Dimension is one aspect of quality.
type Dimension struct {
	Key   string
	Label string
	// Importance runs from 2 to 5, and orders priorities.
	Importance int
}

// Dimensions returns the 19 dimensions in the order of a report.
func Dimensions() []Dimension {
	all := make([]Dimension, len(rubric))
	for i, d := range rubric {
		all[i] = d.Dimension
	}
	return all
}

// entry is a dimension with the words that the judge reads. Changing them
// calls for a new rubricVersion.
type entry struct {
	Dimension
	// meaning completes "whether ...".
	meaning string
	// needs names what the material must show for the dimension to be relevant
	// at all. Most dimensions have no such condition.
	needs    string
	concerns [3]concern
}

type concern struct{ code, description, suggestion string }

var rubric = [...]entry{
	{Dimension{"correctness", "Correctness", 5}, "the code does what the task and its own contracts say", "", [3]concern{
		{"contract", "The behaviour contradicts a stated requirement or contract.", "Write the requirement as a test, and change the code until it passes."},
		{"boundary", "An empty, absent, zero or extreme input gives a wrong result.", "Handle the boundary value, and test it."},
		{"regression", "Behaviour that worked before the change is broken by it.", "Restore the earlier behaviour, or state that it changes and update its users."},
	}},
	{Dimension{"cognitiveComplexity", "Cognitive complexity", 3}, "a reader can follow the logic while holding little in mind", "", [3]concern{
		{"branching", "Nested or compound conditions make the paths hard to trace.", "Return early, and give compound conditions names."},
		{"state", "The result depends on values that are mutated in several places.", "Narrow the scope of mutable values, or compute them once."},
		{"indirection", "A simple step is reached only through several layers.", "Inline the layers that add no decision of their own."},
	}},
	{Dimension{"readability", "Readability", 2}, "names, order and comments make the intent plain", "", [3]concern{
		{"names", "Names are vague or suggest something that the code does not do.", "Rename them after what they hold or do."},
		{"flow", "The order or density of statements hides the main path.", "Put the main path first, one step to a statement."},
		{"explanation", "A surprising step has no explanation, or a misleading one.", "Say in a comment why the step is needed."},
	}},
	{Dimension{"modularity", "Modularity", 3}, "each function and module has one whole job", "", [3]concern{
		{"mixed", "One unit does several unrelated jobs.", "Give each job a unit of its own."},
		{"split", "One job is divided among units that make no sense apart.", "Bring the pieces together."},
		{"ownership", "No single unit is responsible for some data or rule.", "Give it one owner, and have the others go through it."},
	}},
	{Dimension{"coupling", "Coupling", 3}, "dependencies are few, visible and point the right way", "", [3]concern{
		{"hidden", "The code relies on global state or on an unstated order of calls.", "Pass the dependency in as an argument."},
		{"leak", "One module relies on the internals of another.", "Use the other module's interface, and extend it if need be."},
		{"direction", "General code depends on specific code, or dependencies form a cycle.", "Move the shared part down, or invert the dependency."},
	}},
	{Dimension{"changeability", "Changeability", 3}, "a likely next change would be small and local", "", [3]concern{
		{"scattered", "One decision would have to be edited in many places.", "State the decision once."},
		{"cascade", "A small edit here would force edits in unrelated code.", "Hide the part that changes behind a stable interface."},
		{"rigid", "Something that the task shows to vary is fixed in the code.", "Make that one value or step a parameter."},
	}},
	{Dimension{"abstractionQuality", "Abstraction quality", 3}, "interfaces are small and hide real detail", "", [3]concern{
		{"surface", "An interface exposes more than its users need.", "Remove or hide what no caller uses."},
		{"premature", "An abstraction serves only one case and adds nothing to it.", "Use the concrete code until a second case appears."},
		{"leaky", "Callers must know the implementation to use the interface safely.", "Move that knowledge inside the interface."},
	}},
	{Dimension{"projectStructure", "Project structure", 2}, "code is where someone who knows the project would look for it", "", [3]concern{
		{"placement", "Code sits in a file or package with another purpose.", "Move it beside the code that it belongs with."},
		{"fragmentation", "A small feature is spread over many files or folders.", "Gather the feature in one place."},
		{"catchall", "A grab-bag module gains more unrelated code.", "Put the code in a module named for its purpose."},
	}},
	{Dimension{"duplication", "Duplication", 2}, "each rule is written once, and unlike things are kept apart", "", [3]concern{
		{"knowledge", "The same rule is written in several places that must agree.", "Keep one copy and call it."},
		{"existing", "The code rebuilds something that is shown to be available.", "Call the existing code."},
		{"forced", "Unlike cases share code that switches between them.", "Let the cases have separate code."},
	}},
	{Dimension{"maintainability", "Maintainability", 3}, "a newcomer could understand, debug and safely edit the code", "", [3]concern{
		{"understanding", "The code depends on assumptions that it does not state.", "State each assumption in a type, a check or a comment."},
		{"diagnosis", "A fault would surface far from its cause.", "Fail where the fault arises, and name the value."},
		{"modification", "A reasonable edit could break it with no warning.", "Enforce the invariant with a type or a test."},
	}},
	{Dimension{"testQuality", "Test quality", 4}, "tests would fail if the behaviour broke, and only then", "", [3]concern{
		{"coverage", "An important behaviour or failure path has no test.", "Add a test that fails without that behaviour."},
		{"assertions", "A test would pass even if the result were wrong.", "Assert the result that the user would see."},
		{"brittleness", "A test depends on timing, order or private detail.", "Test through the public interface, with controlled inputs."},
	}},
	{Dimension{"reliability", "Reliability", 4}, "the code behaves well when something that it uses fails or stalls", "", [3]concern{
		{"failure", "A failure is ignored, or leaves state half changed.", "Report the failure, and undo or finish the partial work."},
		{"lifecycle", "A resource or task is not released, or is used after its release.", "Release it exactly once on every path."},
		{"retry", "A wait or retry has no bound, or repeats an effect.", "Bound it, and make the repeated step safe to repeat."},
	}},
	{Dimension{"security", "Security", 5}, "untrusted input, permissions and secrets are handled safely", "", [3]concern{
		{"trust", "Untrusted input reaches a query, command, path or page unchecked.", "Validate it on entry, and parameterise or escape it where it is used."},
		{"access", "An action or record is reachable without the right permission.", "Check the caller's right to this very resource."},
		{"exposure", "A secret or personal data can reach logs, errors or replies.", "Keep it out of the output, and replace any secret that got out."},
	}},
	{Dimension{"consistency", "Consistency", 2}, "the code follows the conventions shown around it", "", [3]concern{
		{"pattern", "The code departs from an established pattern for no visible reason.", "Follow the pattern, or say why it does not fit."},
		{"competing", "The code brings in a second convention for a solved problem.", "Use the first convention, or replace it everywhere."},
		{"internal", "The change does the same thing in different ways.", "Pick one way for the whole change."},
	}},
	{Dimension{"documentation", "Documentation", 2}, "users and maintainers are told what the code cannot show", "", [3]concern{
		{"contract", "A public interface's inputs, results or errors are undocumented or wrong.", "Document what callers may rely on."},
		{"setup", "A new setting or step that users need is not described.", "Describe it, with its default and an example."},
		{"rationale", "An unusual design decision has no recorded reason.", "Record the constraint that led to it."},
	}},
	{Dimension{"performance", "Performance", 3}, "time and memory suit the workload", "a workload for which speed or memory matters", [3]concern{
		{"repeat", "Costly work or I/O is repeated where once would do.", "Hoist it out of the loop, or batch it."},
		{"complexity", "Cost grows faster than it needs to with the input.", "Use a better algorithm or index, and measure it."},
		{"resource", "Far more is loaded or kept than is used.", "Stream it, or bound what is kept."},
	}},
	{Dimension{"scalability", "Scalability", 2}, "the design bears the growth that is expected of it", "a need to grow in load, data or variety", [3]concern{
		{"bottleneck", "All the expected load passes through one serial or bounded point.", "Partition or shorten the work done there."},
		{"variation", "Each expected new case would need the core to be rewritten.", "Let cases be added as data or behind one interface."},
		{"speculation", "Machinery is built for growth that nothing calls for.", "Remove it until the need is shown."},
	}},
	{Dimension{"compatibility", "Compatibility", 4}, "existing users and stored data keep working", "an existing consumer or stored format", [3]concern{
		{"consumer", "An existing caller or client would break.", "Keep the old form working, or update every consumer."},
		{"migration", "Existing data or settings have no way to the new form.", "Add a migration, or read both forms."},
		{"version", "The code needs a version that supported environments may lack.", "Declare the requirement, or avoid the newer feature."},
	}},
	{Dimension{"observability", "Observability", 3}, "an operator could tell what happened and why", "a need to operate or monitor the code", [3]concern{
		{"invisible", "An important failure or event leaves no signal.", "Log or count it where it is handled."},
		{"context", "A signal lacks the details needed to act on it.", "Include the operation, its identifier and the cause."},
		{"noise", "Routine output would bury the signals that matter.", "Lower its level, or summarise it."},
	}},
}

// levels are the ten steps of every score, worst first.
var levels = []string{
	"unusable",
	"severe faults throughout",
	"several serious faults",
	"one serious fault",
	"works, with clear faults",
	"adequate, with one clear fault",
	"sound, with several small flaws",
	"good, with one small flaw",
	"very good; only matters of taste remain",
	"exemplary",
}
