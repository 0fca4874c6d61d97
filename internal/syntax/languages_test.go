package syntax_test

import _ "github.com/tracecheck/tracecheck/internal/lang/all"
