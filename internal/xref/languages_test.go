package xref_test

import _ "github.com/tracecheck/tracecheck/internal/lang/all"
