package install

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/tracecheck/tracecheck/skills"
)

// checksums, in the skill's folder, tells the files as they were installed from
// those that someone has edited since.
const checksums = ".checksums"

// firstChecksums stands in for that file, which the first release did not write.
const firstChecksums = `f39cc26fb090a399086a66cb75621a77e04e35be89df755070150168bce5c388  SKILL.md
0752fd397fc1c5989e0ca62a03d44853a5a63a0a0b0917107b264677ef318f48  references/command-line.md
d74b283da4af06fb7093955a1de94bcaab6591b9f98b9b145a46ba6ba9345c16  references/tool-usage.md
`

// addSkill plans the skill's files in the folder dir. It renews only those that
// are as some release wrote them.
func (in *Installation) addSkill(project *os.Root, dir string) error {
	dir = path.Join(dir, name)
	installed, _ := read(project, path.Join(dir, checksums)) // planning it, below, reports a fault
	installed += firstChecksums
	var sums string
	err := fs.WalkDir(skills.FS, name, func(file string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := skills.FS.ReadFile(file)
		if err != nil {
			return err
		}
		file = strings.TrimPrefix(file, name+"/")
		shipped := strings.ReplaceAll(string(data), "\r\n", "\n")
		checksum := func(text string) string { return fmt.Sprintf("%x  %s", sha256.Sum256([]byte(text)), file) }
		sums += checksum(shipped) + "\n"
		return in.add(project, path.Join(dir, file), func(old string) (string, error) {
			if old == "" || old == shipped || strings.Contains(installed, checksum(old)) {
				return shipped, nil
			}
			in.Edited = append(in.Edited, path.Join(dir, file))
			return old, nil
		})
	})
	if err != nil {
		return err
	}
	return in.add(project, path.Join(dir, checksums), func(string) (string, error) { return sums, nil })
}
