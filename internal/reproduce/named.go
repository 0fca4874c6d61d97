package reproduce

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tracecheck/tracecheck/internal/lang"
)

// commandWords lists what could be a file's name in a command: each argument,
// and the words within one, as in sh -c, --config=FILE and FILE::test.
func commandWords(command []string) (words []string) {
	for _, arg := range command {
		words = append(words, arg)
		words = append(words, strings.FieldsFunc(arg, func(r rune) bool {
			return unicode.IsSpace(r) || strings.ContainsRune("\"'`=:;,&|<>()", r)
		})...)
	}
	return slices.Compact(words)
}

// namedFiles digests the files that a command names, by their paths from the
// root. dir is the working directory's. A module's name counts as its file's.
func namedFiles(command []string, root, dir string) map[string]string {
	found := map[string]string{}
	for i, word := range commandWords(command) {
		names := []string{word}
		if i > 0 {
			modules, _ := filepath.Glob(strings.ReplaceAll(word, ".", "/") + ".*")
			names = append(names, slices.DeleteFunc(modules, func(name string) bool { return !isScript(name) })...)
		}
		for _, name := range names {
			sum, ok := digestFile(name)
			if !ok {
				continue
			}
			if !filepath.IsAbs(name) {
				name = filepath.Join(dir, name)
			}
			if within, err := filepath.Rel(root, name); err == nil {
				name = within
			}
			found[filepath.ToSlash(name)] = sum
		}
	}
	return found
}

// digestFile passes over a compiled program, which the fix itself rebuilds.
func digestFile(name string) (sum string, ok bool) {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	file, err := os.Open(name)
	if err != nil {
		return "", false
	}
	defer file.Close()
	content, hash := bufio.NewReader(file), sha256.New()
	start, _ := content.Peek(512) // a short file is all there
	if bytes.IndexByte(start, 0) >= 0 && (info.Mode()&0o111 != 0 || strings.EqualFold(filepath.Ext(name), ".exe")) {
		return "", false
	}
	_, err = io.Copy(hash, content)
	return hex.EncodeToString(hash.Sum(nil)), err == nil
}

func isScript(name string) bool {
	return lang.Of(name).Parsed() || slices.Contains([]string{".sh", ".bash", ".ps1", ".rb", ".pl", ".php", ".lua"}, filepath.Ext(name))
}

// absentScript returns the first script that a failed command names, if the
// output speaks of it and it is neither here nor anywhere among paths. A module
// that is run by its name counts too.
func absentScript(command []string, output string, paths []string) string {
	words := commandWords(command)
	if at, missing := slices.Index(words, "-m"), regexp.MustCompile(`No module named '?([\w.]+)`).FindStringSubmatch(output); at >= 0 && missing != nil {
		if slices.ContainsFunc(words[at+1:], func(word string) bool { return strings.HasPrefix(word+".", missing[1]+".") && !isScript(word) }) {
			return "the module " + missing[1]
		}
	}
	for _, word := range words {
		if !isScript(word) || strings.ContainsAny(word, " =*?[{$") {
			continue
		}
		name := path.Clean(filepath.ToSlash(word))
		_, err := os.Stat(word)
		elsewhere := slices.ContainsFunc(paths, func(p string) bool { return p == name || strings.HasSuffix(p, "/"+name) })
		if errors.Is(err, fs.ErrNotExist) && !elsewhere && strings.Contains(output, path.Base(name)) {
			return word
		}
		break
	}
	return ""
}
