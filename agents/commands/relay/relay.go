// Package relay is the process between a holder and a person's command. A holder carries whole lines and keeps all of
// them, but a command prints half lines, asks at a terminal, and may print without end. So the relay gives it a
// terminal, keeps a bounded copy of its output in files, and only tells the server when there is more.
//
// A relay outlives its server, so its lines and files must stay readable by later versions.
package relay

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

// Word, as the first argument, makes the binary a relay.
const Word = "relay"

// Secret is a line of the relay's stdout while the terminal does not show what is typed. Every line, empty ones too,
// says that there may be more output.
const Secret = "secret"

const (
	withTerminal, withPipes = "terminal", "pipes"

	// pace is the least time between two lines of stdout.
	pace = 100 * time.Millisecond
	// lastWords is how long output is read after the command's end, if something that it started keeps that open.
	lastWords = 2 * time.Second
	// interruptGrace is the command's time between SIGINT and SIGTERM.
	interruptGrace = 1500 * time.Millisecond
)

// Input is a line of the relay's stdin, as JSON.
type Input struct {
	// Line is typed and entered, unless End is set.
	Line string `json:"line,omitempty"`
	End  bool   `json:"end,omitempty"`
}

// Args are the arguments with which the binary runs argv, and keeps its output in dir.
func Args(dir string, terminal bool, argv []string) []string {
	mode := withPipes
	if terminal {
		mode = withTerminal
	}
	return slices.Concat([]string{Word, dir, mode}, argv)
}

// Main is the relay process. args follow Word. It exits as a shell would report the command's end.
func Main(args []string) (exitCode int) {
	if len(args) < 3 || args[1] != withTerminal && args[1] != withPipes {
		fmt.Fprintln(os.Stderr, "The server runs this for each command. To run one, use: perch run ID -- COMMAND")
		return 2
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	output := &writer{dir: args[0], grown: make(chan struct{}, 1)}
	cmd := exec.Command(args[2], args[3:]...)
	line, err := start(cmd, args[1] == withTerminal)
	if err != nil {
		fmt.Fprintf(output, "perch: %v\n", err)
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return 127
		}
		return 126
	}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(output, line.output) // A terminal ends with an error.
	}()
	go feed(line)
	go announce(output.grown, line)
	go interrupt(stop, cmd.Process.Pid)

	_ = cmd.Wait()
	select {
	case <-drained:
	case <-time.After(lastWords):
	}
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return cmd.ProcessState.ExitCode()
}

func feed(to *connection) {
	for lines := json.NewDecoder(os.Stdin); ; {
		var in Input
		if lines.Decode(&in) != nil {
			return
		}
		to.enter(in)
	}
}

func announce(grown <-chan struct{}, line *connection) {
	// A command may hide its input only after it has printed the question.
	recheck := time.Tick(5 * pace)
	for secret := false; ; {
		select {
		case <-grown:
		case <-recheck:
			if line.secret() == secret {
				continue
			}
		}
		secret = line.secret()
		if secret {
			fmt.Println(Secret)
		} else {
			fmt.Println()
		}
		time.Sleep(pace)
	}
}

// interrupt stops the command as Ctrl-C would. The holder kills whatever outlasts that.
func interrupt(stop <-chan os.Signal, group int) {
	<-stop
	_ = syscall.Kill(-group, syscall.SIGINT)
	time.Sleep(interruptGrace)
	_ = syscall.Kill(-group, syscall.SIGTERM)
}
