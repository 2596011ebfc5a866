package evidence

import (
	"context"
	"encoding/json"
	"slices"

	"perch/agents"
	"perch/agents/commands"
	"perch/store"
)

const (
	callsKey = "review:runs" // a session's setting
	// maxRuns is how many of the agent's commands are kept, and how many of the person's are listed.
	maxRuns    = 50
	maxCommand = 2 << 10
)

// record is one of the agent's commands.
type record struct {
	CommandRun
	Ask string `json:"ask,omitempty"` // set while it waits for an answer
}

// update changes the agent's records, oldest first, in a job. A change that returns nil has changed nothing.
func (w watcher) update(change func(calls []record, behind bool) []record) (done <-chan struct{}) {
	id := w.state.ID
	return w.later(id, func(behind bool) error {
		var calls []record
		if _, err := w.Store.Setting(w.life, id, callsKey, &calls); err != nil {
			return err
		}
		if calls = change(calls, behind); calls == nil {
			return nil
		}
		if len(calls) > maxRuns {
			// The oldest goes, unless it is the latest run of the check.
			oldest := 0
			if w.isCheck(calls[0].Command) &&
				!slices.ContainsFunc(calls[1:], func(r record) bool { return w.isCheck(r.Command) }) {
				oldest = 1
			}
			calls = slices.Delete(calls, oldest, oldest+1)
		}
		err := w.write(w.life, id, func(tx *store.Tx) error { return tx.SetSetting(id, callsKey, calls) })
		if w.Projects.Of(w.state).Check != "" {
			w.Changed()
		}
		return err
	})
}

// runsOf lists the commands that have started and pass a test, newest first. The test must not read from the store.
func (s *Service) runsOf(
	ctx context.Context, state agents.Session, wanted func(CommandRun) bool,
) ([]CommandRun, error) {
	if err := s.caughtUp(ctx, state.ID); err != nil {
		return nil, err
	}
	runs, seen := []CommandRun{}, map[string]bool{}
	query := store.EventQuery{Session: state.ID, Backwards: true,
		Kinds: store.Kinds(&commands.CommandStarted{}, &commands.CommandFinished{})}
	err := s.Store.EachEvent(ctx, query, func(e store.Event) bool {
		var c commands.ShellCommand
		if e.Imported || json.Unmarshal(e.Data, &c) != nil || seen[c.ID] {
			return true
		}
		seen[c.ID] = true
		if run := runOf(c); wanted(run) {
			runs = append(runs, run)
		}
		return len(runs) < maxRuns
	})
	if err != nil {
		return nil, err
	}
	var calls []record
	if _, err := s.Store.Setting(ctx, state.ID, callsKey, &calls); err != nil {
		return nil, err
	}
	for _, r := range slices.Backward(calls) {
		r.Running = r.Ended.IsZero() && state.Running() && r.Turn == state.TurnNumber()
		if r.Ask == "" && wanted(r.CommandRun) {
			runs = append(runs, r.CommandRun)
		}
	}
	slices.SortStableFunc(runs, func(a, b CommandRun) int { return b.Started.Compare(a.Started) })
	return runs, nil
}

func runOf(c commands.ShellCommand) CommandRun {
	run := CommandRun{
		ID: c.ID, By: ByPerson, Command: c.Command, Dir: c.Dir, Turn: c.Turn, Started: c.Started,
		Running: c.Result == nil, Before: c.Tree,
	}
	if c.Result != nil {
		run.Ended, run.After = c.Result.Ended, c.Result.Tree
		if c.Result.Outcome == commands.Exited {
			run.Status = c.Result.Status
		}
	}
	return run
}

// Runs lists a session's last commands.
func (s *Service) Runs(ctx context.Context, id string) (CommandRuns, error) {
	state, err := s.Sessions.Get(ctx, id)
	if err != nil {
		return CommandRuns{}, err
	}
	runs, err := s.runsOf(ctx, state, func(CommandRun) bool { return true })
	return CommandRuns{runs}, err
}
