package reproduce

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"github.com/tracecheck/tracecheck/internal/lang"
)

// CheckTestPath says why a model's path may not become a file under root.
func CheckTestPath(root, name string) error {
	// No part starts with a dot, which rules out .git and what tools run by themselves.
	const part, longest = `[\pL\pN_]([\pL\pN_.+@ -]*[\pL\pN_])?`, 200
	if len(name) > longest || !regexp.MustCompile(`^(`+part+`/)*`+part+`$`).MatchString(name) || !filepath.IsLocal(name) {
		return fmt.Errorf("%.200q is not a plain path inside the repository, outside its hidden folders", name)
	}
	if !lang.IsTest(name) || !lang.Of(name).Known() || supportsTests(name) {
		return fmt.Errorf("%s is not named as a test is", name)
	}
	if _, err := os.Lstat(filepath.Join(root, name)); err == nil {
		return fmt.Errorf("%s exists already", name)
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		info, err := os.Lstat(filepath.Join(root, dir))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil || !info.IsDir() {
			return fmt.Errorf("%s is a link or a file, and no folder", dir)
		}
		for _, mark := range []string{".git", "HEAD"} {
			if info, err := os.Lstat(filepath.Join(root, dir, mark)); err == nil && (mark == ".git" || !info.IsDir()) {
				return fmt.Errorf("%s belongs to Git, or to another repository", dir)
			}
		}
	}
	return nil
}

// SaveTest creates a file that [CheckTestPath] passed, whole or not at all.
func SaveTest(dir, name, content string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = root.Remove(name) // the first error is the one to report
	}
	return err
}
