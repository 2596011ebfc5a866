package loop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

const (
	checkWithin = 30 * time.Minute
	checkTail   = 2 << 10
	checksOff   = "Check commands are off while a guest can edit this session's files."
	// tethered runs $1, and ends its process group once file 3 closes, which it does even if perch is killed.
	tethered = `(read -r _ <&3; kill -9 0) >/dev/null 2>&1 & exec /bin/sh -c "$1" 3<&-`
)

// checkRun is one run of a check command.
type checkRun struct {
	cancel context.CancelFunc
	done   chan struct{} // closed once the fields below are set
	passed bool
	said   string
}

// check takes the verdict of a loop's check, or sees to it that one runs. A run counts as a crash until it is over, so
// that a command which brings the machine down is given up on.
func (s *Service) check(r *record, dir string) (act func() error) {
	run := s.checks[r.ID]
	r.State = Checking
	if run == nil {
		if r.Crashes >= giveUpAt {
			r.end(ByCrashes, "perch went down %d times in a row while the check ran.", r.Crashes)
			return nil
		}
		r.Crashes++
		return func() error {
			s.startCheck(r.ID, r.Check, dir)
			return nil
		}
	}
	select {
	case <-run.done:
		r.State, r.Unchecked, r.CheckSaid, r.Crashes = Running, false, run.said, 0
		s.wake()
		if run.passed {
			r.end(ByCheck, "Its check passed.")
		}
	default:
	}
	return nil
}

func (s *Service) startCheck(id, command, dir string) {
	ctx, cancel := context.WithTimeout(context.Background(), checkWithin)
	run := &checkRun{cancel: cancel, done: make(chan struct{})}
	s.checks[id] = run
	go func() {
		defer s.wake()
		defer close(run.done)
		output, err := runCheck(ctx, command, dir)
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = fmt.Errorf("it was stopped after %v", checkWithin)
		}
		run.passed = err == nil
		if !run.passed {
			run.said = fmt.Sprintf("failed (%v). Its output ended with:\n\n%s", err, output)
		}
	}()
}

func (s *Service) dropCheck(id string) {
	if run := s.checks[id]; run != nil {
		run.cancel()
		delete(s.checks, id)
	}
}

func runCheck(ctx context.Context, command, dir string) (output string, err error) {
	tether, held, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer tether.Close()
	defer held.Close()
	var last tail
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", tethered, "check", command)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = dir, &last, &last, []*os.File{tether}
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, time.Second
	if err = cmd.Run(); errors.Is(err, exec.ErrWaitDelay) {
		err = nil // It succeeded, and left something running.
	}
	return strings.TrimSpace(strings.ToValidUTF8(string(last), "")), err
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-checkTail):]
	return len(p), nil
}
