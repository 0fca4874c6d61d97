// Package syntax parses source files with tree-sitter.
//
// Each tree is copied into a flat Go array and the C tree is freed at once, so
// a [File] is immutable, needs no closing, and may be shared between
// goroutines. The grammars tolerate errors: a file with a local one still has
// a useful tree.
//
// Code outside package lang asks a node for its roles and slots, with [Node.Is]
// and [Node.Slot]. Kinds and fields are for a language's own [Reader].
//
// Most of a large file is function bodies that a review never reads. Some
// languages have them folded: the file is parsed without them, and each is parsed
// when a [Node] method first looks inside. Use [Node.Skim] to walk a whole file.
package syntax
