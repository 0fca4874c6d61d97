package python

import (
	_ "embed" // for the lists of names

	"github.com/tracecheck/tracecheck/internal/xref"
)

// These lists are written by internal/lang/generate.
var (
	//go:embed names/builtins.txt
	builtinList string
	//go:embed names/modules.txt
	moduleList string
	//go:embed names/inherited.txt
	inheritedList string
)

var (
	// pythonStandard is the standard library's modules, which win over a file of the same name.
	pythonStandard = xref.NamesIn(moduleList)
	// pythonBuiltins is the names that need no import. The rest are those of Windows,
	// Python 2, gettext, type checkers, profilers and IPython.
	pythonBuiltins = xref.NamesIn(builtinList, `WindowsError StandardError apply basestring buffer cmp coerce execfile file intern long
		raw_input reduce reload unichr unicode xrange _ ngettext pgettext npgettext reveal_type reveal_locals profile
		display get_config get_ipython`)
	// pythonInherited is the members of the bases that count as inert. The rest are pydantic's.
	pythonInherited = xref.NamesIn(inheritedList, `dict json construct parse_obj parse_raw parse_file from_orm schema schema_json
		validate update_forward_refs fields Config`)
)
