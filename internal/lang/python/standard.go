package python

// IsStandard reports whether a top-level module is part of the standard library of Python 3.
func IsStandard(module string) bool { return pythonStandard.Has(module) }
