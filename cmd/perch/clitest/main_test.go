// Package clitest tests the client commands of the real binary, as a person or a script uses them.
package clitest

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"perch/agents/agenttest/isolate"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

// shell runs commands on a server's data folder.
type shell struct {
	*perchtest.Server
	t     *testing.T
	stdin io.Reader
}

func newShell(t *testing.T, env []string) shell {
	t.Parallel()
	return shell{Server: perchtest.Start(t, perchtest.Options{Env: env}), t: t}
}

func (s shell) piping(input string) shell {
	s.stdin = strings.NewReader(input)
	return s
}

// job is a running command.
type job struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr stream
}

type stream struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *stream) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

func (s shell) begin(args ...string) *job {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), 2*perchtest.Patience)
	j := &job{t: s.t, cmd: s.Command(ctx, args...)}
	j.cmd.Stdin, j.cmd.Stdout, j.cmd.Stderr = s.stdin, &j.stdout, &j.stderr
	if err := j.cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() {
		cancel()
		if j.cmd.ProcessState == nil {
			_ = j.cmd.Wait()
			s.t.Logf("perch %.200q was still running:\n%s%s", args, &j.stdout, &j.stderr)
		}
	})
	return j
}

func (j *job) await(text string) {
	j.t.Helper()
	perchtest.Await(j.t, "the output "+text, func() bool {
		return strings.Contains(j.stdout.String()+j.stderr.String(), text)
	})
}

// end waits for an exit status. Whatever the command, its output must be harmless to a terminal.
func (j *job) end(status int) {
	j.t.Helper()
	_ = j.cmd.Wait()
	printed := j.stdout.String() + j.stderr.String()
	if got := j.cmd.ProcessState.ExitCode(); got != status {
		j.t.Fatalf("perch %.200q exited with %d, want %d:\n%s", j.cmd.Args[1:], got, status, printed)
	}
	if strings.ContainsAny(printed, "\x1b\a\r\u009b\u202e") {
		j.t.Errorf("perch %.200q printed control characters: %q", j.cmd.Args[1:], printed)
	}
}

// ok returns what a command that must succeed printed on standard output.
func (s shell) ok(args ...string) string {
	s.t.Helper()
	j := s.begin(args...)
	j.end(0)
	return strings.TrimSuffix(j.stdout.String(), "\n")
}

// fails returns the message of a command that must fail.
func (s shell) fails(args ...string) string {
	s.t.Helper()
	j := s.begin(args...)
	j.end(1)
	return j.stderr.String()
}

func (s shell) session(id string) perchtest.Session {
	return perchtest.Session{Client: s.Client, ID: id, Path: "/api/v1/sessions/" + id}
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return value
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}

func wantEqual(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %.500q, want %.500q", got, want)
	}
}
