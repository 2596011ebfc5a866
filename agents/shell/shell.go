// Package shell runs a person's shell command so that it cannot outlive perch, even if perch is killed.
package shell

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// tethered runs $1, and ends its process group if file 3 closes before a line arrives there. The system closes it when
// perch is killed.
const tethered = `(read -r _ <&3 || kill -9 0) >/dev/null 2>&1 & exec /bin/sh -c "$1" 3<&-`

// Command is a script for /bin/sh, and how to run it.
type Command struct {
	Script string
	Dir    string
	// Env is added to perch's own environment, as NAME=VALUE.
	Env []string
	// Tail is how many bytes are kept of the end of the output.
	Tail int
	// KeepBackground leaves running what the script started in the background, if it succeeds.
	KeepBackground bool
}

// Run waits for the script, or kills it when ctx ends. The output is the end of both streams, as trimmed UTF-8.
func (c Command) Run(ctx context.Context) (output string, err error) {
	tether, held, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer tether.Close()
	defer held.Close()
	last := &tail{size: c.Tail}
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", tethered, "sh", c.Script)
	cmd.Dir = c.Dir
	cmd.Env = append(cmd.Environ(), c.Env...)
	cmd.Stdout, cmd.Stderr = last, last
	cmd.ExtraFiles = []*os.File{tether}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	err = cmd.Run()
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil // It succeeded, and left something running.
	}
	if err == nil && c.KeepBackground {
		_, err = held.WriteString("\n")
	}
	return strings.TrimSpace(strings.ToValidUTF8(string(last.kept), "")), err
}

// tail keeps the end of what is written to it.
type tail struct {
	size int
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-t.size):]
	return len(p), nil
}
