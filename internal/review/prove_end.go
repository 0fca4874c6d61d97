package review

import "github.com/tracecheck/tracecheck/internal/tasks"

var endWithChildren = tasks.EndWithChildren
