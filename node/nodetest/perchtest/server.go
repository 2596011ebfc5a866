// Package perchtest runs the real perch binary as its own process, with a scratch
// data folder and HOME and an explicit environment. Its tests must run under
// isolate.Main. To put the server on a tailnet, see nodetest.Lab.Serve.
package perchtest

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"perch/agents/agenttest/isolate"
)

// Patience is how long a test waits for anything. OpenCode needs seconds of processor time to start, and on a
// small machine it shares that with many other tests.
const Patience = 3 * time.Minute

// Options are added to the defaults, and win over them.
type Options struct {
	// Args follow `perch serve`.
	Args []string
	// Env holds NAME=VALUE entries. No agent is found unless one names its binary.
	Env []string
	// Binary, if set, is another perch to run, such as an earlier release.
	Binary string
}

// Server is one data folder and the `perch serve` on it. The test's end stops it
// and its agents, and prints its output if the test failed.
type Server struct {
	// Options may change between a stop and the next Start.
	Options
	// Client calls the loopback door with the token. Its URL outlasts restarts.
	Client
	Data, Home string

	t       testing.TB
	logPath string
	port    string
	process *os.Process
	exited  chan struct{}
	holding bool // whether the last stop may have left agents alive
}

// Start runs a new server and waits until its loopback door answers.
func Start(t testing.TB, options Options) *Server {
	t.Helper()
	s := New(t, options)
	s.Start()
	return s
}

// New prepares a server's folders and starts nothing.
func New(t testing.TB, options Options) *Server {
	t.Helper()
	// The first call decides when all of a test's folders go. That must be after the agents, which write in them.
	t.TempDir()
	// Such a folder can be too long for the path of a Unix socket.
	root, err := os.MkdirTemp("", "perch")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{Options: options, t: t, port: SteadyPort(),
		Data: filepath.Join(root, "data"), Home: filepath.Join(root, "home"), logPath: filepath.Join(root, "output")}
	t.Cleanup(func() {
		defer os.RemoveAll(root)
		if s.process == nil && s.holding {
			s.port = "0"
			s.Start()
		}
		s.Stop(syscall.SIGINT)
		if t.Failed() {
			t.Logf("output of perch serve:\n%s", s.Output())
		}
	})
	if err := os.Mkdir(s.Home, 0o700); err != nil {
		t.Fatal(err)
	}
	return s
}

// Command is perch with the server's environment, and so with its data folder.
func (s *Server) Command(ctx context.Context, args ...string) *exec.Cmd {
	s.t.Helper()
	cmd := exec.CommandContext(ctx, cmp.Or(s.Binary, Binary(s.t)), args...)
	cmd.Dir = s.Home
	cmd.Env = append(isolate.Env(), "PATH="+os.Getenv("PATH"), "HOME="+s.Home, "TMPDIR="+os.TempDir(),
		"PERCH_DATA="+s.Data, "PERCH_LOCAL_PORT="+s.port)
	for _, agent := range []string{"CLAUDE_BIN", "OPENCODE_BIN", "CODEX_BIN"} {
		cmd.Env = append(cmd.Env, agent+"="+filepath.Join(s.Home, "not-installed"))
	}
	cmd.Env = append(cmd.Env, s.Env...)
	return cmd
}

// Run runs another perch command to its end, and returns all that it printed.
func (s *Server) Run(args ...string) (string, error) {
	s.t.Helper()
	Binary(s.t) // Building does not count against the limit.
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	out, err := s.Command(ctx, args...).CombinedOutput()
	return string(out), err
}

// Start runs the server, again if it ran before, and waits until it answers.
func (s *Server) Start() {
	s.t.Helper()
	// A file, unlike a pipe, does not tie the server's exit to its children's.
	output, err := os.OpenFile(s.logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		s.t.Fatal(err)
	}
	defer output.Close()
	os.Remove(filepath.Join(s.Data, "local-url"))
	cmd := s.Command(context.Background(), append([]string{"serve"}, s.Args...)...)
	cmd.Stdout, cmd.Stderr = output, output
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	exited := make(chan struct{})
	s.process, s.exited = cmd.Process, exited
	go func() {
		defer close(exited)
		_ = cmd.Wait()
	}()
	Await(s.t, "perch serve to answer", s.answers)
}

func (s *Server) answers() bool {
	select {
	case <-s.exited:
		s.process, s.holding = nil, false
		s.t.Fatalf("perch serve exited:\n%s", s.Output())
	default:
	}
	s.Client = Client{
		T: s.t, URL: readText(filepath.Join(s.Data, "local-url")),
		Token: readText(filepath.Join(s.Data, "local-token")),
	}
	return s.URL != "" && s.Do("GET", "/healthz", nil).Status == 200
}

// Stop signals the server and waits for its exit. SIGINT ends its agents too;
// SIGTERM and SIGKILL leave them held.
func (s *Server) Stop(signal syscall.Signal) {
	s.t.Helper()
	if s.process == nil {
		return
	}
	_ = s.process.Signal(signal)
	select {
	case <-s.exited:
	case <-time.After(Patience):
		s.t.Errorf("perch serve outlived the signal %q", signal)
		_ = s.process.Signal(syscall.SIGQUIT)
		<-s.exited
	}
	s.process, s.holding = nil, signal != syscall.SIGINT
}

// Restart is Stop, then Start.
func (s *Server) Restart(signal syscall.Signal) {
	s.t.Helper()
	s.Stop(signal)
	s.Start()
}

// PID is the running server's process id.
func (s *Server) PID() int { return s.process.Pid }

// Output is all that the server has printed, across restarts.
func (s *Server) Output() string { return readText(s.logPath) }

func readText(path string) string {
	content, _ := os.ReadFile(path)
	return strings.TrimSpace(string(content))
}

// Await polls until the condition holds, and fails the test after Patience.
func Await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
