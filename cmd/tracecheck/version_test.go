package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestOneVersionEverywhere(t *testing.T) {
	var printed strings.Builder
	run(t.Context(), &app{stdout: &printed, stderr: &printed}, []string{"--version"})
	number, ok := strings.CutPrefix(strings.TrimSpace(printed.String()), "tracecheck ")
	if !ok {
		t.Fatalf("--version printed %q", printed.String())
	}
	const manifest = `"version": "([^"]*)"`
	for name, pattern := range map[string]string{
		".claude-plugin/plugin.json":  manifest,
		".codex-plugin/plugin.json":   manifest,
		"CHANGELOG.md":                `(?m)^## (\S+)`,
		"internal/version/version.go": `(?m)^const Number = "([^"]*)"`, // as scripts/release.sh reads it
	} {
		data, err := os.ReadFile(filepath.Join("../..", name))
		if err != nil {
			t.Fatal(err)
		}
		if found := regexp.MustCompile(pattern).FindSubmatch(data); found == nil || string(found[1]) != number {
			t.Errorf("%s has %q, and the binary says %s", name, found, number)
		}
	}
}
