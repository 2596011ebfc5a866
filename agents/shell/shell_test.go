package shell

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestTheEndOfTheOutputComesWithTheFailure(t *testing.T) {
	command := Command{Script: `echo dropped; echo "$WORD" >&2; exit 3`, Env: []string{"WORD=kept"}, Tail: 5}
	if output, err := command.Run(t.Context()); output != "kept" || err == nil || err.Error() != "exit status 3" {
		t.Errorf("got %q, %v", output, err)
	}
}

// pipeIn makes a named pipe, and opens it once a script has. It ends when every process that holds it has ended.
func pipeIn(t *testing.T, dir, name string, flag int) (open func() *os.File) {
	path := filepath.Join(dir, name)
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	return func() *os.File {
		pipe, err := os.OpenFile(path, flag, 0)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = pipe.Close() })
		_ = pipe.SetDeadline(time.Now().Add(20 * time.Second))
		return pipe
	}
}

func TestABackgroundProgramStaysOnlyIfAskedAndAfterSuccess(t *testing.T) {
	for _, c := range []struct {
		keep       bool
		exit, want string
	}{{true, "0", "alive\n"}, {true, "1", ""}, {false, "0", ""}} {
		dir := t.TempDir()
		openOut, openIn := pipeIn(t, dir, "out", os.O_RDONLY), pipeIn(t, dir, "in", os.O_WRONLY)
		script := `exec 4>out 5<in; (read -r word <&5; echo "$word" >&4) >/dev/null 2>&1 & exit ` + c.exit
		done := make(chan struct{})
		go func() {
			defer close(done)
			_, _ = Command{Script: script, Dir: dir, KeepBackground: c.keep}.Run(t.Context())
		}()
		out, in := openOut(), openIn()
		<-done
		if c.want != "" {
			_, _ = in.WriteString(c.want)
		}
		if got, err := io.ReadAll(out); string(got) != c.want || err != nil {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestAScriptEndsWhenItsRunnerIsKilled(t *testing.T) {
	if dir := os.Getenv("SHELL_TEST_DIR"); dir != "" {
		script := `exec >out; sleep 60 & echo started; wait`
		_, _ = Command{Script: script, Dir: dir, KeepBackground: true}.Run(t.Context())
		return
	}
	dir := t.TempDir()
	openOut := pipeIn(t, dir, "out", os.O_RDONLY)
	runner := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
	runner.Env = append(os.Environ(), "SHELL_TEST_DIR="+dir)
	if err := runner.Start(); err != nil {
		t.Fatal(err)
	}
	out := bufio.NewReader(openOut())
	if _, err := out.ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	_ = runner.Process.Kill()
	_ = runner.Wait()
	if _, err := io.ReadAll(out); err != nil {
		t.Errorf("the script goes on: %v", err)
	}
}
