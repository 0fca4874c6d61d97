// Command generate writes the lists of names that each language supplies by
// itself, from that language's own toolchain. Run it in this folder, with
// python3, node, npm, java and rustc with its documentation on the path.
//
// A list only grows, since code for an older release is still valid. So running
// it under several releases gives the names of them all.
package main

import (
	"errors"
	"fmt"
	"go/types"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

func main() {
	packages, err := os.MkdirTemp("", "names")
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(generate(packages), os.RemoveAll(packages)); err != nil {
		log.Fatal(err)
	}
}

// generate writes every list. It installs npm packages in the folder packages.
func generate(packages string) error {
	if _, err := words("npm", "install", "--prefix", packages, "--ignore-scripts", "globals", "typescript@5", "@types/node"); err != nil {
		return err
	}
	for list, command := range map[string][]string{
		"python/names/builtins.txt":  {"python3", "scripts/names.py", "builtins"},
		"python/names/modules.txt":   {"python3", "scripts/names.py", "modules"},
		"python/names/inherited.txt": {"python3", "scripts/names.py", "inherited"},
		"script/names/globals.txt":   {"node", "scripts/names.cjs", "globals", packages},
		"script/names/inherited.txt": {"node", "scripts/names.cjs", "inherited", packages},
		"java/names/classes.txt":     {"java", "scripts/Names.java"},
	} {
		names, err := words(command[0], command[1:]...)
		if err == nil {
			err = extend(list, names)
		}
		if err != nil {
			return err
		}
	}
	prelude, err := rustPrelude()
	if err != nil {
		return err
	}
	return errors.Join(extend("rust/names/prelude.txt", prelude), extend("golang/names/predeclared.txt", types.Universe.Names()))
}

// words runs a command and splits what it prints.
func words(name string, args ...string) ([]string, error) {
	command := exec.Command(name, args...)
	command.Stderr = os.Stderr
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return strings.Fields(string(out)), nil
}

// rustPrelude reads the preludes of all editions, and the primitive types, from the standard library's documentation.
func rustPrelude() (names []string, err error) {
	sysroot, err := words("rustc", "--print", "sysroot")
	if err != nil {
		return nil, err
	}
	std := filepath.Join(strings.Join(sysroot, " "), "share", "doc", "rust", "html", "std")
	pages, _ := filepath.Glob(filepath.Join(std, "prelude", "*", "index.html")) // the pattern is valid
	item := regexp.MustCompile(`id="reexport\.(\w+)"|href="primitive\.([iuf]\d+|[iu]size|bool|char|str)\.html"`)
	for _, page := range append(pages, filepath.Join(std, "index.html")) {
		text, err := os.ReadFile(page)
		if err != nil {
			return nil, err
		}
		for _, match := range item.FindAllStringSubmatch(string(text), -1) {
			if _, err := os.Stat(filepath.Join(std, "macro."+match[1]+".html")); err != nil { // macros have names of their own
				names = append(names, match[1]+match[2])
			}
		}
	}
	return names, nil
}

// extend adds names to a list, which has one on each line, in order.
func extend(list string, names []string) error {
	p := filepath.Join("..", list)
	old, err := os.ReadFile(p)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	names = append(names, strings.Fields(string(old))...)
	slices.Sort(names)
	return os.WriteFile(p, []byte(strings.Join(slices.Compact(names), "\n")+"\n"), 0o666)
}
