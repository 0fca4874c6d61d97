package tasks

import (
	"os/exec"
	"strconv"
)

// EndWithChildren makes a cancelled command take its process tree with it.
func EndWithChildren(cmd *exec.Cmd) (release func()) {
	cmd.Cancel = func() error {
		if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() == nil {
			return nil
		}
		return cmd.Process.Kill()
	}
	return func() {}
}
