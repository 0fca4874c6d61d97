// Package chromiumtest drives headless Chromium in tests, by the DevTools
// protocol over a pipe.
package chromiumtest

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"time"
)

const patience = 90 * time.Second

// A Tab is a browser with one page. Its methods end the test on any failure.
type Tab struct {
	t       *testing.T
	to      *os.File
	from    *os.File
	replies *bufio.Reader
	session string
	id      int
}

type params = map[string]any

// Start starts the browser that TRACECHECK_TEST_CHROMIUM names, or one on PATH,
// until the test ends. It skips the test if there is none. The browser saves
// files in downloads.
func Start(t *testing.T, downloads string) *Tab {
	t.Helper()
	program := os.Getenv("TRACECHECK_TEST_CHROMIUM")
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		found, _ := exec.LookPath(name)
		program = cmp.Or(program, found)
	}
	if program == "" || runtime.GOOS == "windows" {
		t.Skip("needs Chromium on PATH or in TRACECHECK_TEST_CHROMIUM, and a system that can pass it a pipe")
	}
	// Not t.TempDir: a helper process may still be writing when the test ends.
	profile, err := os.MkdirTemp("", "chromium")
	check(t, err)
	cmd := exec.Command(program, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage",
		"--remote-debugging-pipe", "--user-data-dir="+profile)
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // it will not start as root otherwise
	}
	in, to, err := os.Pipe()
	check(t, err)
	from, out, err := os.Pipe()
	check(t, err)
	cmd.ExtraFiles = []*os.File{in, out}
	check(t, cmd.Start())
	in.Close()
	out.Close()
	t.Cleanup(func() {
		to.Close() // the browser exits when its pipe does
		kill := time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() })
		_ = cmd.Wait()
		kill.Stop()
		from.Close()
		os.RemoveAll(profile)
	})

	tab := &Tab{t: t, to: to, from: from, replies: bufio.NewReader(from)}
	var target struct{ TargetID, SessionID string }
	tab.Call("Browser.setDownloadBehavior", params{"behavior": "allow", "downloadPath": downloads}, nil)
	tab.Call("Target.createTarget", params{"url": "about:blank"}, &target)
	tab.Call("Target.attachToTarget", params{"targetId": target.TargetID, "flatten": true}, &target)
	tab.session = target.SessionID
	tab.Resize(1440, 860)
	return tab
}

// Resize sets the size of the window.
func (b *Tab) Resize(width, height int) {
	b.t.Helper()
	b.Call("Emulation.setDeviceMetricsOverride", params{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}, nil)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Call sends one command, and decodes its result into result unless that is nil.
func (b *Tab) Call(method string, arguments, result any) {
	b.t.Helper()
	b.id++
	request, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  any    `json:"params"`
	}{b.id, b.session, method, arguments})
	check(b.t, err)
	_, err = b.to.Write(append(request, 0))
	check(b.t, err)
	check(b.t, b.from.SetReadDeadline(time.Now().Add(patience)))
	for {
		data, err := b.replies.ReadBytes(0)
		check(b.t, err)
		var reply struct {
			ID            int
			Result, Error json.RawMessage
		}
		check(b.t, json.Unmarshal(data[:len(data)-1], &reply))
		switch {
		case reply.ID != b.id: // an event
		case reply.Error != nil:
			b.t.Fatalf("%s: %s", method, reply.Error)
		case result != nil:
			check(b.t, json.Unmarshal(reply.Result, result))
			return
		default:
			return
		}
	}
}

// Open loads a page of the viewer and waits until it has been drawn.
func (b *Tab) Open(path string) {
	b.t.Helper()
	address := (&url.URL{Scheme: "file", Path: path}).String()
	b.Eval("window.left = true") // so that a reload is waited for
	b.Call("Page.navigate", params{"url": address}, nil)
	b.Await(fmt.Sprintf(`!window.left && location.href === %q && ["graph", "findings"].includes(document.activeElement?.id)`, address))
}

// Eval returns the value of a JavaScript expression, as a string.
func (b *Tab) Eval(expression string) string {
	b.t.Helper()
	var reply struct {
		Result           struct{ Value string }
		ExceptionDetails json.RawMessage
	}
	b.Call("Runtime.evaluate", params{"expression": "String(" + expression + ")"}, &reply)
	if reply.ExceptionDetails != nil {
		b.t.Fatalf("%s: %s", expression, reply.ExceptionDetails)
	}
	return reply.Result.Value
}

// Await waits for an expression to be true.
func (b *Tab) Await(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); b.Eval(expression) != "true"; time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("never true: %s", expression)
		}
	}
}

// Text returns what a person would read in an element.
func (b *Tab) Text(selector string) string {
	b.t.Helper()
	return b.Eval(fmt.Sprintf("document.querySelector(%q).innerText", selector))
}

// Click presses the mouse in the middle of an element, so it misses one that
// is hidden or covered.
func (b *Tab) Click(selector string) {
	b.t.Helper()
	var box struct{ X, Y, Width, Height float64 }
	check(b.t, json.Unmarshal([]byte(b.Eval(fmt.Sprintf("JSON.stringify(document.querySelector(%q).getBoundingClientRect())", selector))), &box))
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		b.Call("Input.dispatchMouseEvent", params{"type": kind, "x": box.X + box.Width/2, "y": box.Y + box.Height/2, "button": "left", "clickCount": 1}, nil)
	}
}

// Press presses keys in turn, named as in KeyboardEvent.key.
func (b *Tab) Press(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		b.Call("Input.dispatchKeyEvent", params{"type": "keyDown", "key": key}, nil)
		b.Call("Input.dispatchKeyEvent", params{"type": "keyUp", "key": key}, nil)
	}
}

// Type puts text into the element that has the focus.
func (b *Tab) Type(text string) {
	b.t.Helper()
	b.Call("Input.insertText", params{"text": text}, nil)
}
