//go:build unix

package tasks

import (
	"cmp"
	"os/exec"
	"syscall"
)

// EndWithChildren puts a command in a process group that ends when the command
// is cancelled, when release is called, or when this process dies.
//
// A killed process runs no clean-up, so the group is led by a watcher that ends
// it once a pipe from here closes. Without a shell there is no watcher, and only
// cancelling ends the group.
func EndWithChildren(cmd *exec.Cmd) (release func()) {
	group, release := 0, func() {}
	watcher := exec.Command("/bin/sh", "-c", "trap '' HUP INT TERM; read line; kill -KILL 0")
	watcher.SysProcAttr, watcher.Env = &syscall.SysProcAttr{Setpgid: true}, []string{}
	if pipe, err := watcher.StdinPipe(); err == nil && watcher.Start() == nil {
		group, release = watcher.Process.Pid, func() {
			_ = pipe.Close()
			_ = watcher.Wait() // it ends by its own signal
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	cmd.Cancel = func() error {
		// A command such as timeout(1) leaves the group to lead its own.
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = syscall.Kill(-cmp.Or(group, cmd.Process.Pid), syscall.SIGKILL)
		return nil
	}
	return release
}
