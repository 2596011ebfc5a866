package relay

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

const (
	columns, rows = 80, 24
	endOfInput    = "\x04"
)

// connection is the relay's end of a command's terminal, or of its pipes.
type connection struct {
	input, output *os.File
	terminal      bool
}

// start runs a command in a session of its own.
func start(cmd *exec.Cmd, terminal bool) (*connection, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: terminal}
	if terminal {
		return startOnTerminal(cmd)
	}
	stdin, input, inErr := os.Pipe()
	output, stdout, outErr := os.Pipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	defer stdin.Close()
	defer stdout.Close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stdout
	return &connection{input: input, output: output}, cmd.Start()
}

func startOnTerminal(cmd *exec.Cmd) (*connection, error) {
	ours, theirs, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("open a terminal: %w", err)
	}
	defer theirs.Close()
	modes, err := unix.IoctlGetTermios(int(theirs.Fd()), getModes)
	if err != nil {
		return nil, err
	}
	modes.Oflag &^= unix.OPOST // Line ends stay as the command wrote them.
	err = errors.Join(unix.IoctlSetTermios(int(theirs.Fd()), setModes, modes),
		pty.Setsize(theirs, &pty.Winsize{Cols: columns, Rows: rows}))
	if err != nil {
		return nil, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs, theirs, theirs
	return &connection{input: ours, output: ours, terminal: true}, cmd.Start()
}

// enter drops what a command no longer reads.
func (c *connection) enter(in Input) {
	switch {
	case in.End && c.terminal:
		_, _ = c.input.WriteString(endOfInput)
	case in.End:
		c.input.Close()
	case c.terminal:
		_, _ = c.input.WriteString(in.Line + "\r")
	default:
		_, _ = c.input.WriteString(in.Line + "\n")
	}
}

// secret reports whether the command reads lines without showing them, as for a password.
func (c *connection) secret() (secret bool) {
	raw, err := c.input.SyscallConn()
	if !c.terminal || err != nil {
		return false
	}
	_ = raw.Control(func(fd uintptr) {
		modes, err := unix.IoctlGetTermios(int(fd), getModes)
		secret = err == nil && modes.Lflag&(unix.ECHO|unix.ICANON) == unix.ICANON
	})
	return secret
}
