// Package relay runs `opencode acp` as a child, and adds to its stdin and stdout what it offers only on its HTTP
// port: subagents, questions, retries and the reason for a denial. The driver thereby sees one stream, which the
// holder spools like any other. The port's password exists only here and in the child's environment.
package relay

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"perch/agents"
	"perch/agents/jsonrpc"
)

const configVar = "OPENCODE_CONFIG_CONTENT"

// Run takes config to add to OpenCode's own, then the executable and its arguments. It returns OpenCode's exit status.
func Run(args []string) (status int, err error) {
	if len(args) < 2 {
		return 0, errors.New("the relay needs a config and a command")
	}
	config, err := merge(os.Getenv(configVar), args[0])
	if err != nil {
		return 0, fmt.Errorf("%s: %w", configVar, err)
	}
	port, err := freePort()
	if err != nil {
		return 0, err
	}
	s := &server{
		address: "http://127.0.0.1:" + port, password: rand.Text(), program: args[1], out: &output{w: os.Stdout},
	}
	cmd := exec.Command(args[1], append(args[2:], "--hostname", "127.0.0.1", "--port", port, "--mdns=false")...)
	cmd.Env = append(os.Environ(), configVar+"="+config, "OPENCODE_SERVER_USERNAME="+user,
		"OPENCODE_SERVER_PASSWORD="+s.password)
	// A tool that outlives OpenCode may keep its stdout open.
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &wholeLines{out: s.out}, os.Stderr, time.Second
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return 0, err
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	s.lost = func(err error) {
		fmt.Fprintln(os.Stderr, "OpenCode's events were lost:", err)
		_ = cmd.Process.Signal(syscall.SIGTERM)
	}
	go func() { _ = cmd.Process.Signal(<-signals) }()
	go s.route(os.Stdin, stdin)
	_ = cmd.Wait()
	if ended := cmd.ProcessState.Sys().(syscall.WaitStatus); ended.Signaled() {
		return 128 + int(ended.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}

func freePort() (string, error) {
	if port := os.Getenv(agents.OwnPortVar); port != "" {
		return port, nil
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

var served = []string{Attach, Refuse, Post, Fork, Explain, Toolset, Discard}

// route serves the relay's own requests, and passes every other line on.
func (s *server) route(from io.Reader, to io.WriteCloser) {
	defer to.Close()
	for lines := bufio.NewReader(from); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		m := jsonrpc.Decode[jsonrpc.Message](line)
		if m.Method == "session/resume" || m.Method == "session/load" {
			if err := s.follow(jsonrpc.Decode[struct{ SessionID string }](m.Params).SessionID); err != nil {
				fmt.Fprintln(os.Stderr, "The session's folder could not be checked:", err)
			}
		}
		if slices.Contains(served, m.Method) {
			go s.serve(m)
		} else if _, err := to.Write(line); err != nil {
			return
		}
	}
}

// output is stdout, which OpenCode's lines share with the relay's.
type output struct {
	mu sync.Mutex
	w  io.Writer
}

func (o *output) Write(frame []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, _ = o.w.Write(append(frame, '\n'))
}

// wholeLines keeps the output to itself while a line is unfinished.
type wholeLines struct {
	out    *output
	locked bool
}

func (l *wholeLines) Write(data []byte) (int, error) {
	if !l.locked {
		l.out.mu.Lock()
	}
	n, err := l.out.w.Write(data)
	l.locked = !bytes.HasSuffix(data, []byte{'\n'})
	if !l.locked {
		l.out.mu.Unlock()
	}
	return n, err
}
