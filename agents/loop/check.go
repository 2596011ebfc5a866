package loop

import (
	"context"
	"errors"
	"fmt"
	"time"

	"perch/agents"
	"perch/agents/shell"
)

const (
	checkWithin = 30 * time.Minute
	checkTail   = 2 << 10
	checksOff   = "Check commands are off while a guest can edit this session's files."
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
func (s *Service) check(r *record, state agents.Session) (act func() error) {
	run := s.checks[r.ID]
	r.State = Checking
	if run == nil {
		if r.Crashes >= giveUpAt {
			r.end(ByCrashes, "perch went down %d times in a row while the check ran.", r.Crashes)
			return nil
		}
		r.Crashes++
		return func() error {
			s.startCheck(r.ID, r.Check, state)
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

func (s *Service) startCheck(id, command string, state agents.Session) {
	ctx, cancel := context.WithTimeout(context.Background(), checkWithin)
	run := &checkRun{cancel: cancel, done: make(chan struct{})}
	s.checks[id] = run
	go func() {
		defer s.wake()
		defer close(run.done)
		var output string
		script, err := shell.Command{Script: command, Dir: state.Spec.Dir, Tail: checkTail}.In(ctx, state,
			s.config.Wrapper)
		if err == nil {
			output, err = script.Run(ctx)
		}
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
