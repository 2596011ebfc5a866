package update

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// These pass between two versions of perch, so they never change. The binary on trial is run as the server would be,
// with verdictVar naming a file. If it is healthy it creates that file and exits with 0. It gives up when its stdin
// ends.
const (
	verdictVar = "PERCH_TRIAL_VERDICT"
	tailnetVar = "PERCH_TRIAL_TAILNET"
)

// Trial is how a new binary is tried.
type Trial struct {
	// Args begin with "serve".
	Args, Env []string
	// Tailnet demands that it also comes up on the tailnet.
	Tailnet bool
	Limit   time.Duration
}

// TrialLimit leaves a failed trial time to end before held agents give up, as far as that leaves time to migrate.
func TrialLimit(holdFor time.Duration) time.Duration {
	return min(max(holdFor/2, time.Minute), 5*time.Minute)
}

func (t Trial) run(ctx context.Context, binary, dir string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, t.Limit, fmt.Errorf("it was not healthy within %v", t.Limit))
	defer cancel()
	output, err := os.Create(filepath.Join(dir, "output"))
	if err != nil {
		return err
	}
	defer output.Close()
	verdict := filepath.Join(dir, "healthy")
	cmd := exec.CommandContext(ctx, binary, t.Args...)
	cmd.Env = append(slices.Clone(t.Env), verdictVar+"="+verdict)
	if t.Tailnet {
		cmd.Env = append(cmd.Env, tailnetVar+"=1")
	}
	cmd.Stderr, cmd.SysProcAttr = output, &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if _, err := cmd.StdinPipe(); err != nil {
		return err
	}
	err = cmd.Run()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		said, _ := io.ReadAll(io.NewSectionReader(output, 0, 1<<20))
		return causeIn(string(said), err)
	} else if _, err := os.Stat(verdict); err != nil {
		return errors.New("it exited before it was healthy")
	}
	return nil
}

// causeIn finds the line with which a program ended, among its logs and stack traces.
func causeIn(output string, exit error) error {
	for line := range strings.Lines(output) {
		if strings.HasPrefix(line, "perch: ") || strings.HasPrefix(line, "panic: ") ||
			strings.HasPrefix(line, "fatal error: ") {
			return fmt.Errorf("%.500s", strings.TrimRight(strings.TrimPrefix(line, "perch: "), ".\n"))
		}
	}
	return fmt.Errorf("it ended with %w", exit)
}

// OnTrial reports whether this process is a new binary on trial. It must then take no command, leave holders alone
// and change nothing but the database.
func OnTrial() bool { return os.Getenv(verdictVar) != "" }

// StandTrial runs the checks of a process that is OnTrial, and gives the verdict.
func StandTrial(ctx context.Context, check func(ctx context.Context, tailnet bool) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()
	if err := check(ctx, os.Getenv(tailnetVar) != ""); err != nil {
		return err
	}
	return os.WriteFile(os.Getenv(verdictVar), nil, 0o600)
}
