// Package version says which release of Tracecheck this is.
package version

// Number is the release's version. The plugin files and the changelog repeat it,
// and a release's tag must match it.
const Number = "1.1.0"
