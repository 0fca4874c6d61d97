package collect

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
)

var (
	errFiltered = errors.New("it passes through a Git filter or re-encoding, which is never run; review it with --staged or --commit")

	identKeyword = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$Id:[^$\n]*\$`) })
)

// load reads both sides of each item that may be reviewed, and marks the
// working files that were only touched.
func (c *collector) load(ctx context.Context, d *disk, items []*item) error {
	var ids []string
	var sides []*side
	for _, it := range items {
		it.reason = c.reasonByPath(it)
		listed, _ := findEntry(c.entries, it.path)
		if c.to.onDisk() && !listed.frozen && it.new.mode != 0 {
			if err := c.loadWorking(ctx, d, it); err != nil {
				return err
			}
		} else if c.wanted(it) && it.new.mode.regular() {
			ids, sides = append(ids, it.new.id), append(sides, &it.after)
		}
		if c.wanted(it) && !it.unchanged && it.old.mode.regular() {
			ids, sides = append(ids, it.old.id), append(sides, &it.before)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	objects, err := c.repo.git.objects(ctx, ids, maxFile)
	for i, o := range objects {
		if *sides[i] = newSide(o.content, nil); o.kind == "" {
			sides[i].err = errMissingObject
		}
	}
	return err
}

// wanted reports whether anything may read the item's text.
func (c *collector) wanted(it *item) bool { return it.reason == "" || c.provable(it) }

func (c *collector) loadWorking(ctx context.Context, d *disk, it *item) error {
	touched, wanted := it.new.id == "" && it.old.mode == it.new.mode, c.wanted(it)
	switch {
	case it.new.mode == modeSubmodule, !wanted && !touched:
		return nil
	case it.new.mode == modeSymlink:
		to, err := d.link(it.path)
		if err != nil { // where links are unavailable, Git writes the target in a file
			file, _ := d.read(it.path, headSize, nil)
			to = string(file.data)
		}
		it.unchanged = c.repo.format.id("blob", []byte(filepath.ToSlash(to))) == it.old.id
		return nil
	}
	withheld := it.untracked && !c.options.IncludeUntracked
	var file content
	var err error
	if withheld {
		file, err = d.read(it.path, headSize, nil)
	} else {
		file, err = c.after.content(d, it.path)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist) && it.untracked && it.old.mode == 0:
		it.unchanged = true // an editor's temporary file, gone again
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s changed while it was being read; run the command again", it.path)
	case errors.Is(err, errSymlink):
		it.reason = ReasonSymlink
		return nil
	case err != nil || withheld:
		it.after = newSide(file, err)
		return nil
	}

	values, indexed := c.now.of(it.path), it.new
	if it.new.id == "" {
		it.new.id = c.storedID(d, it, file, values)
	}
	if it.unchanged = touched && !it.untracked && it.new.id == it.old.id; it.unchanged {
		return nil
	}
	if wanted {
		it.after = newSide(file, nil)
	}
	if filtered := slices.Contains(c.settings.filters, values["filter"]); filtered || values["working-tree-encoding"] != "" {
		if indexed.id != "" { // the index holds this very file as Git stores it
			it.after = newSide(readBlob(ctx, c.repo.git, indexed, maxFile))
			return nil
		}
		c.loadConverted(ctx, d, it, file, filtered && values["filter"] == "lfs", filtered)
		it.unchanged = it.unchanged && touched
	}
	return nil
}

// storedID returns the id that Git would give a working file, undoing the
// conversions that need no outside command.
func (c *collector) storedID(d *disk, it *item, file content, values map[string]string) string {
	convertsEOL := values["text"] != "false" && (c.settings.autoCRLF || values["text"] != "" || values["eol"] != "") && !file.binary()
	if !file.whole() {
		if it.old.mode == 0 {
			return ""
		}
		return c.largeID(d, it, file.size, convertsEOL)
	}
	data := file.data
	if id := c.repo.format.id("blob", data); id == it.old.id || !convertsEOL && values["ident"] != "true" {
		return id
	}
	if convertsEOL {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	if values["ident"] == "true" {
		data = identKeyword().ReplaceAllLiteral(data, []byte("$Id$"))
	}
	return c.repo.format.id("blob", data)
}

// maxConverted is the size of the largest file whose line endings are converted
// to tell whether it changed.
const maxConverted = 32 << 20

func (c *collector) largeID(d *disk, it *item, size int64, convertsEOL bool) string {
	h := c.repo.format.start("blob", size)
	if stream(d, it.path, h) != nil {
		return ""
	}
	id := hex.EncodeToString(h.Sum(nil))
	if id != it.old.id && convertsEOL && size <= maxConverted {
		if file, err := d.read(it.path, maxConverted, nil); err == nil {
			return c.repo.format.id("blob", bytes.ReplaceAll(file.data, []byte("\r\n"), []byte("\n")))
		}
	}
	return id
}

func stream(d *disk, path string, to io.Writer) error {
	file, _, err := d.open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}

// loadConverted deals with a working file that Git stores in another form.
func (c *collector) loadConverted(ctx context.Context, d *disk, it *item, file content, lfs, filtered bool) {
	stored, err := readBlob(ctx, c.repo.git, it.old, maxFile)
	switch {
	case lfs:
		h := sha256.New()
		it.unchanged = stored.lfsObject() != "" && stream(d, it.path, h) == nil && hex.EncodeToString(h.Sum(nil)) == stored.lfsObject()
		it.after = side{binary: true}
	case !filtered && utf16Marked(file.data):
		it.unchanged = err == nil && file.whole() && decode(stored.data) == decode(file.data)
	default:
		it.after = side{err: errFiltered}
	}
}
