//go:build unix

package tasks

import (
	"os/exec"
	"syscall"
)

// RemoveAfter has a folder removed when release is called, or when this process
// dies. As in [EndWithChildren], that needs a shell.
func RemoveAfter(dir string) (release func()) {
	// The second try is for what a command wrote as it was being ended.
	const script = `trap '' HUP INT TERM; read line; [ -d "$1" ] || exit; chmod -R u+rwX "$1"; rm -rf "$1" || { sleep 1; rm -rf "$1"; }`
	watcher := exec.Command("/bin/sh", "-c", script, "sh", dir)
	watcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := watcher.StdinPipe()
	if err != nil || watcher.Start() != nil {
		return func() {}
	}
	return func() {
		_ = pipe.Close()
		_ = watcher.Wait() // the caller sees whether the folder is gone
	}
}
