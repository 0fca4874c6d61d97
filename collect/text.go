package collect

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxFile is the size of the largest file that is reviewed or searched.
	maxFile = 2 << 20
	// maxChanged is how many lines a change may add to one file and remove from it.
	// A review's cost follows these, and short lines put a million under maxFile.
	maxChanged = 50_000
	// headSize is how much of a file tells what kind it is. Git uses the same.
	headSize = 8000
)

// decode returns data as valid UTF-8 with LF line ends. A byte order mark
// selects the encoding, and invalid bytes become U+FFFD.
func decode(data []byte) string {
	// Valid UTF-8 with no mark, which is nearly every file, needs no decoder.
	if !utf8.Valid(data) || bytes.HasPrefix(data, []byte("\ufeff")) {
		data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
		data = bytes.ToValidUTF8(data, []byte("\ufffd"))
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// searchable returns data as it is, unless a byte order mark says that it is UTF-16.
func searchable(data []byte) []byte {
	if utf16Marked(data) {
		return []byte(decode(data))
	}
	return data
}

func utf16Marked(data []byte) bool {
	return bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff})
}

// head returns the start of a file as text.
func (c content) head() string { return decode(c.data[:min(len(c.data), headSize)]) }

// binary reports whether a file is no text, or stands for one kept by Git LFS.
func (c content) binary() bool {
	return c.lfsObject() != "" || bytes.IndexByte(c.data[:min(len(c.data), headSize)], 0) >= 0 && strings.Contains(c.head(), "\x00")
}

// lfsObject returns the SHA-256 that a Git LFS pointer names, or "".
func (c content) lfsObject() string {
	if c.size > 1024 || !bytes.HasPrefix(c.data, []byte("version https://git-lfs.github.com/spec/")) {
		return ""
	}
	_, rest, _ := strings.Cut(string(c.data), "\noid sha256:")
	id, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(id)
}
