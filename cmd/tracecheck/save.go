package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// savedKind is a kind of document that a command saves, as messages name it.
type savedKind string

const (
	savedReport       savedKind = "report"
	savedVerification savedKind = "verification"
	savedEvaluation   savedKind = "evaluation"
	savedBacktest     savedKind = "backtest"
	savedSARIF        savedKind = "SARIF file of Tracecheck's"
)

// checkOutput makes sure, before any work is paid for, that the file which flag
// names can be written, and holds nothing but an earlier output of this kind.
// An empty path is no output.
func checkOutput(flag, path string, kind savedKind) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !replaceable(path, kind) {
		return fmt.Errorf("%s: %s is not an earlier %s, and would be overwritten; name another file, or delete it first", flag, path, kind)
	}
	return checkWritable(flag, path)
}

// replaceable reports whether a file is blank, or a document of this kind.
func replaceable(path string, kind savedKind) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	type present = *struct{}
	var doc struct {
		SchemaVersion          int
		Snapshot, Provenance   string
		Kind                   string
		Metrics, Report, Judge present
		Decisions, Requests    []present
		Verifications          []struct{ Provenance string }
		Runs                   []struct {
			Tool struct{ Driver struct{ Name string } }
		}
	}
	decoder := json.NewDecoder(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err := decoder.Decode(&doc); err != nil || decoder.More() {
		return errors.Is(err, io.EOF)
	}
	ours := doc.SchemaVersion > 0 && doc.Snapshot != ""
	switch kind {
	case savedReport:
		return ours && doc.Decisions != nil
	case savedBacktest:
		return doc.SchemaVersion > 0 && doc.Kind == string(kind)
	case savedEvaluation:
		return ours && doc.Metrics != nil
	case savedVerification:
		dryRun := doc.SchemaVersion > 0 && doc.Judge != nil && doc.Requests != nil
		several := len(doc.Verifications) > 0 && doc.Verifications[0].Provenance != ""
		return ours && doc.Provenance != "" && doc.Report != nil || several || dryRun
	}
	return len(doc.Runs) == 1 && strings.EqualFold(doc.Runs[0].Tool.Driver.Name, "tracecheck")
}

// checkWritable makes sure that a file can be written at path, if there is one.
func checkWritable(flag, path string) error {
	if path == "" {
		return nil
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s: %s is not a regular file; name a file to write", flag, path)
	}
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		var probe *os.File
		if probe, err = os.CreateTemp(filepath.Dir(path), filepath.Base(path)); err == nil {
			err = errors.Join(probe.Close(), os.Remove(probe.Name()))
		}
	}
	if err != nil {
		return fmt.Errorf("%s: cannot write %s: %w; choose a folder that you can write to", flag, path, reason(err))
	}
	return nil
}

// saveJSON writes v to a path that [checkOutput] passed, whole or not at all.
// A new file is private to the user. An empty path is no output.
func saveJSON(flag, path string, v any) error {
	if path == "" {
		return nil
	}
	data, err := encodeJSON(v)
	if err == nil {
		err = atomic.WriteFile(path, bytes.NewReader(data))
	}
	if err != nil {
		return fmt.Errorf("%s: cannot write %s: %w", flag, path, reason(err))
	}
	return nil
}
