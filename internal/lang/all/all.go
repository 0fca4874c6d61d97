// Package all registers every language that has a folder. Import it for that effect.
package all

import (
	// Each registers itself.
	_ "github.com/tracecheck/tracecheck/internal/lang/c"
	_ "github.com/tracecheck/tracecheck/internal/lang/csharp"
	_ "github.com/tracecheck/tracecheck/internal/lang/golang"
	_ "github.com/tracecheck/tracecheck/internal/lang/java"
	_ "github.com/tracecheck/tracecheck/internal/lang/kotlin"
	_ "github.com/tracecheck/tracecheck/internal/lang/php"
	_ "github.com/tracecheck/tracecheck/internal/lang/python"
	_ "github.com/tracecheck/tracecheck/internal/lang/ruby"
	_ "github.com/tracecheck/tracecheck/internal/lang/rust"
	_ "github.com/tracecheck/tracecheck/internal/lang/script"
	_ "github.com/tracecheck/tracecheck/internal/lang/swift"
)
