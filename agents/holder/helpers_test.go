package holder

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"
)

const patience = time.Minute

// TestMain also plays the holder, a server and the agents that a shell script cannot.
func TestMain(m *testing.M) {
	role, args := "", []string(nil)
	if len(os.Args) > 1 {
		role, args = os.Args[1], os.Args[2:]
	}
	switch role {
	case "hold":
		os.Exit(Main(args))
	case "server":
		playServer(args[0], args[1])
	case "remove":
		fmt.Println("removed:", Remove(args[0]))
	case "escape": // Runs a program in a session of its own and leaves it an orphan.
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Stdout, cmd.SysProcAttr = os.Stdout, &syscall.SysProcAttr{Setsid: true}
		must(cmd.Start())
		fmt.Println(cmd.Process.Pid)
	case "lines": // Each argument is a count and a length, as in 3x10.
		out := bufio.NewWriterSize(os.Stdout, pipeChunk)
		for _, arg := range args {
			var count, length int
			_, err := fmt.Sscanf(arg, "%dx%d", &count, &length)
			must(err)
			line := append(bytes.Repeat([]byte{'x'}, length), '\n')
			for range count {
				_, _ = out.Write(line)
			}
		}
		must(out.Flush())
	default:
		goleak.VerifyTestMain(m)
	}
}

// playServer starts a run of script if there is one, attaches, prints its pid and waits to be killed.
func playServer(dir, script string) {
	if script != "" {
		cfg := config(dir, script)
		cfg.Env = append(os.Environ(), cfg.Env...)
		must(Start(cfg))
	}
	c, err := Attach(dir, 0)
	must(err)
	c.Write(1, []byte("first\n"))
	for batch := (Batch{}); batch.Written == 0; {
		batch, err = c.Next()
		must(err)
	}
	fmt.Println(os.Getpid())
	time.Sleep(patience)
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func self() string {
	path, err := os.Executable()
	must(err)
	return path
}

// config runs a shell script, in which $SELF is the test binary.
func config(dir, script string) Config {
	return Config{
		Dir: dir, Launcher: []string{self(), "hold"}, HoldFor: patience,
		Path: "sh", Args: []string{"-c", script}, WorkDir: "/",
		Env: []string{"PATH=" + os.Getenv("PATH"), "SELF=" + self()},
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s = %+v, want %+v", what, got, want)
	}
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	if !awaitFor(context.Background(), patience, done) {
		t.Fatalf("timed out waiting until %s", what)
	}
}

// runDir is a path too long for a socket. The run is removed with the test.
func runDir(t testing.TB) string {
	dir := filepath.Join(t.TempDir(), strings.Repeat("long name ", 15), "run")
	t.Cleanup(func() { check(t, Remove(dir)) })
	return dir
}

func start(t testing.TB, script string) *client {
	t.Helper()
	dir := runDir(t)
	check(t, Start(config(dir, script)))
	return attach(t, dir, 0)
}

// client reads a Conn line by line.
type client struct {
	*Conn
	t       testing.TB
	pending []Line
	last    Batch
}

func attach(t testing.TB, dir string, from int64) *client {
	t.Helper()
	c, err := Attach(dir, from)
	check(t, err)
	timeout := time.AfterFunc(patience, func() { c.Close() })
	t.Cleanup(func() {
		timeout.Stop()
		c.Close()
	})
	return &client{Conn: c, t: t}
}

func (c *client) pull() {
	c.t.Helper()
	batch, err := c.Next()
	check(c.t, err)
	c.last, c.pending = batch, append(c.pending, batch.Lines...)
}

func (c *client) line() Line {
	c.t.Helper()
	for len(c.pending) == 0 {
		c.pull()
		if c.last.Exit != nil {
			c.t.Fatalf("the run ended before the next line: %+v", *c.last.Exit)
		}
	}
	line := c.pending[0]
	c.pending = c.pending[1:]
	return line
}

func (c *client) expect(text string) Line {
	c.t.Helper()
	line := c.line()
	equal(c.t, "line", string(line.Data), text)
	return line
}

// process reads a line that holds the pid of a living process.
func (c *client) process() process {
	c.t.Helper()
	return living(c.t, string(c.line().Data))
}

// exit reads to the end, leaving the lines in pending.
func (c *client) exit() Exit {
	c.t.Helper()
	for c.last.Exit == nil {
		c.pull()
	}
	return *c.last.Exit
}

func living(t testing.TB, pid string) process {
	t.Helper()
	n, err := strconv.Atoi(strings.TrimSpace(pid))
	check(t, err)
	info, err := inspect(n)
	check(t, err)
	t.Cleanup(func() { _ = info.signal(syscall.SIGKILL) })
	return info.process
}

func expectGone(t testing.TB, all ...process) {
	t.Helper()
	for i, p := range all {
		if p.alive() {
			t.Errorf("process %d of %v is still alive", i, all)
		}
	}
}

func kill(t testing.TB, p process) {
	t.Helper()
	check(t, p.signal(syscall.SIGKILL))
	eventually(t, "the killed process is gone", p.gone)
}

// startServer returns once a server process in its own group has started script and written "first" to it.
func startServer(t *testing.T, dir, script string, inherited ...*os.File) *exec.Cmd {
	cmd := exec.Command(self(), "server", dir, script)
	cmd.Env = append(os.Environ(), "SERVER_ONLY=1")
	cmd.Stderr, cmd.ExtraFiles = os.Stderr, inherited
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	out, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	_, err = io.ReadFull(out, make([]byte, 1))
	check(t, err)
	return cmd
}

func spoolSize(t testing.TB, dir string) (size int64) {
	segments, err := listSegments(dir)
	check(t, err)
	for _, s := range segments {
		size += s.size
	}
	return size
}
