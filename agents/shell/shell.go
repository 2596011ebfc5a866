// Package shell runs a person's shell command so that it cannot outlive perch, even if perch is killed.
package shell

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"time"

	"perch/agents"
)

// tethered runs $1, and ends its process group if file 3 closes before a line arrives there. The system closes it when
// perch is killed.
const tethered = `(read -r _ <&3 || kill -9 0) >/dev/null 2>&1 & exec /bin/sh -c "$1" 3<&-`

// Command is a script for /bin/sh, and how to run it.
type Command struct {
	Script string
	Dir    string
	// Environ is the environment, or nil for perch's own. Env is added to it, as NAME=VALUE.
	Environ, Env []string
	// Output, if not nil, gets both streams as they come.
	Output io.Writer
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
	last := &Tail{Size: c.Tail}
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", tethered, "sh", c.Script)
	cmd.Dir, cmd.Env = c.Dir, c.Environ
	cmd.Env = append(cmd.Environ(), c.Env...)
	cmd.Stdout = last
	if c.Output != nil {
		cmd.Stdout = io.MultiWriter(last, c.Output)
	}
	cmd.Stderr = cmd.Stdout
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
	return strings.TrimSpace(strings.ToValidUTF8(string(last.Kept), "")), err
}

// Line is one command of a script, with every word quoted.
func Line(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !bare.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

var bare = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Tail keeps the end of what is written to it.
type Tail struct {
	Size int
	Kept []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.Kept = append(t.Kept, p...)
	t.Kept = t.Kept[max(0, len(t.Kept)-t.Size):]
	return len(p), nil
}

// Wrapper gives the words to put before a session's command so as to contain it, or none if the session is not
// contained. environ is the command's.
type Wrapper func(ctx context.Context, state agents.Session, environ []string) ([]string, error)

// In makes it a command of a session.
func (c Command) In(ctx context.Context, state agents.Session, wrap Wrapper) (Command, error) {
	if c.Environ == nil {
		c.Environ = os.Environ()
	}
	wrapper, err := wrap(ctx, state, c.Environ)
	if len(wrapper) > 0 {
		c.Script = "exec " + Line(append(wrapper, "/bin/sh", "-c", c.Script)...)
	}
	return c, err
}
