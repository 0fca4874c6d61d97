package logbook

import (
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks/addedsecret"
	"github.com/tracecheck/tracecheck/internal/digest"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/verify"
)

// placesDigits is enough to notice a change, and too few to single out a credential.
const placesDigits = 8

// BindToPlaces adds to each evidence digest what excerpts cannot show: every
// place that the finding lists, and which credential was redacted. A dismissal
// goes by that digest, so it covers no more than the person saw.
func BindToPlaces(change *collect.Change, decisions []verify.Decision) {
	files := placeReader{change, map[string]placedFile{}}
	for i, d := range decisions {
		var seen []string
		for _, place := range d.Related {
			f := files.read(place.Path)
			if place.Path == d.Path {
				f.basePath = "" // the fingerprint follows this file's renames
			}
			seen = append(seen, f.basePath+"\x00"+squeezed(f.clean, place.Line))
		}
		if d.Check == addedsecret.Check.ID {
			f := files.read(d.Path)
			seen = append(seen, squeezed(f.raw, d.Range.Start))
			// A private key's body follows the line that opens it.
			for n := d.Range.Start + 1; squeezed(f.raw, n) != squeezed(f.clean, n); n++ {
				seen = append(seen, squeezed(f.raw, n))
			}
		}
		if slices.Sort(seen); len(seen) > 0 && d.EvidenceDigest != "" {
			decisions[i].EvidenceDigest = bindTo(d.EvidenceDigest, digest.Of(seen)[:placesDigits])
		}
	}
}

type placeReader struct {
	change *collect.Change
	files  map[string]placedFile
}

type placedFile struct {
	basePath   string
	raw, clean []string
}

func (r placeReader) read(path string) placedFile {
	f, ok := r.files[path]
	if !ok {
		text, _ := r.change.After.Read(path) // one that has gone has no lines
		f = placedFile{path, strings.Split(text, "\n"), strings.Split(secrets.File(path, text).String(), "\n")}
		if i := slices.IndexFunc(r.change.Files, func(c collect.File) bool { return c.Path == path }); i >= 0 {
			f.basePath = r.change.Files[i].BasePath()
		}
		r.files[path] = f
	}
	return f
}

// squeezed returns line n without its white space, or "" if there is none.
func squeezed(lines []string, n int) string {
	if n < 1 || n > len(lines) {
		return ""
	}
	return strings.Join(strings.Fields(lines[n-1]), "")
}
