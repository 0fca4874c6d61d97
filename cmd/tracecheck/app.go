package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tracecheck/tracecheck/internal/render"
	"github.com/tracecheck/tracecheck/internal/review"
)

// app is the process's streams and environment, which every command is given.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	getenv         func(string) string
}

func (a *app) service() *review.Service {
	return &review.Service{Getenv: a.getenv, Warn: a.warn}
}

// terminal reports whether a person is reading stdout.
func (a *app) terminal() bool {
	file, ok := a.stdout.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// style colours output on a terminal, unless NO_COLOR is set.
func (a *app) style() render.Style {
	return render.Style{Colour: a.terminal() && a.getenv("NO_COLOR") == "" && a.getenv("TERM") != "dumb"}
}

// print writes text to stdout.
func (a *app) print(text string) error {
	if _, err := io.WriteString(a.stdout, text); err != nil {
		return fmt.Errorf("cannot write the output: %w", reason(err))
	}
	return nil
}

// printJSON writes v to stdout as indented JSON.
func (a *app) printJSON(v any) error {
	data, err := encodeJSON(v)
	if err != nil {
		return err
	}
	return a.print(string(data))
}

func encodeJSON(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	err := enc.Encode(v)
	return buf.Bytes(), err
}

// readInput reads the file that flag names, or stdin for "-", and refuses more
// than limit bytes. Cancelling ctx ends a wait on a terminal or a pipe.
func (a *app) readInput(ctx context.Context, flag, path string, limit int) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = a.readUpTo(path, limit+1)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		if err != nil {
			return nil, fmt.Errorf("%s: cannot read %s: %w", flag, path, reason(err))
		}
	}
	if len(data) > limit {
		return nil, fmt.Errorf("%s: %s is over the limit of %d MiB", flag, path, limit>>20)
	}
	// Windows PowerShell's > writes UTF-16.
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, err
}

func (a *app) readUpTo(path string, size int) ([]byte, error) {
	in := a.stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		in = file
	}
	return io.ReadAll(io.LimitReader(in, int64(size)))
}

// reason drops the operation and path from a file error, for a message that
// names the file itself.
func reason(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
