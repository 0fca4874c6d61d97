package lang

import "strings"

// indexUnparsed lists the languages and formats that have no folder.
func indexUnparsed() map[string]*Language {
	index := map[string]*Language{}
	for _, l := range []struct {
		name, extensions string
		kin              Family
		traits           Traits
	}{
		{"astro", ".astro", Script, 0},
		{"clojure", ".clj", "", 0},
		{"css", ".css", "", 0},
		{"dart", ".dart", "", 0},
		{"elixir", ".ex .exs", "", 0},
		{"erlang", ".erl", "", 0},
		{"fsharp", ".fs", "", 0},
		{"graphql", ".graphql", "", 0},
		{"groovy", ".groovy", Java, 0},
		{"haskell", ".hs", "", 0},
		{"html", ".html", "", 0},
		{"julia", ".jl", "", 0},
		{"lua", ".lua", "", 0},
		{"objective-c", ".m .mm", "c", 0},
		{"ocaml", ".ml", "", 0},
		{"perl", ".pl .pm", "", 0},
		{"powershell", ".ps1", "", LineBased},
		{"protobuf", ".proto", "", 0},
		{"r", ".r", "", 0},
		{"scala", ".scala", Java, 0},
		{"shell", ".sh .bash .zsh", "", LineBased},
		{"sql", ".sql", "", 0},
		{"terraform", ".tf", "", 0},
		{"zig", ".zig", "", 0},

		{"build", ".gradle .cmake .bat .cmd .psm1", "", Data},
		{"data", ".json .jsonc .cfg .conf .properties", "", Data},
		{"dockerfile", "dockerfile", "", Data | LineBased},
		{"make", "makefile gnumakefile .mk", "", Data | LineBased | Tabbed},
		{"prose", ".md .mdx .rst .txt .adoc", "", Prose},
		{"settings", ".toml .ini .env", "", Data | LineBased},
		{"yaml", ".yml .yaml", "", Data | LineBased | Indented},
	} {
		(&Language{Name: l.name, Kin: l.kin, Extensions: strings.Fields(l.extensions), Traits: l.traits}).index(index)
	}
	return index
}
