package evidence

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/commands"
	"perch/store"
)

const (
	// patience is how long the check's approval, and its result, wait for a listing.
	patience = 3 * time.Second
	// lateReport is how long a command that asked nobody may have run before its agent announced it.
	lateReport = time.Second
	// replayTime is how long a new server may be reading what agents did without it.
	replayTime = 10 * time.Second
	// manyFiles is the size of a tree that is listed for none of the agent's commands but the check.
	manyFiles = 20_000
)

var watchedKinds = store.Kinds(&agents.ToolCalled{}, &agents.ToolFinished{}, &agents.AskOpened{}, &agents.AskClosed{},
	&commands.CommandStarted{})

// watcher handles the events of one commit.
type watcher struct {
	*Service
	state agents.Session
	seen  time.Time
}

func (s *Service) watch(state agents.Session, events []store.Event) {
	w := watcher{s, state, time.Now()}
	for _, e := range events {
		if e.Imported || !slices.Contains(watchedKinds, e.Kind) {
			continue
		}
		switch payload, _ := agents.Event(e).Payload(); p := payload.(type) {
		case *agents.ToolCalled:
			w.called(&p.Call, "")
		case *agents.AskOpened:
			w.called(p.Ask.Call, p.Ask.ID)
		case *agents.AskClosed:
			w.answered(p.ID, p.Answer != nil && p.Answer.Allow)
		case *agents.ToolFinished:
			w.finished(p)
		default:
			w.personRuns(e)
		}
	}
}

// personRuns keeps the files of the tree that Tree has just named, if the command is the check.
func (w watcher) personRuns(e store.Event) {
	var started commands.CommandStarted
	if t := w.cached(w.state.Spec); json.Unmarshal(e.Data, &started) == nil && t.id != "" && t.id == started.Tree {
		w.later(w.state.ID, func(bool) error {
			if !w.isCheck(started.Command) {
				return nil
			}
			return w.keepManifest(w.life, w.state.ID, t)
		})
	}
}

func (w watcher) isCheck(command string) bool {
	same, _ := matches(command, w.Projects.Of(w.state).Check, w.state.Spec.Dir)
	return same
}

// treeFor is nil if the files cannot be listed, or are not worth it.
func (w watcher) treeFor(command string, behind bool) *tree {
	if !w.isCheck(command) && (behind || w.cached(w.state.Spec).size > manyFiles) {
		return nil
	}
	t, err := w.treeNow(w.life, w.state.Spec)
	if err != nil {
		return nil
	}
	return t
}

// earliestStart is the earliest that a command which is announced now can have started.
func (w watcher) earliestStart() time.Time {
	switch turn := w.state.Turn; {
	case w.state.Created.Before(w.started) && w.seen.Before(w.started.Add(replayTime)):
		return w.state.Created
	case turn != nil && turn.Started.Before(w.started):
		return turn.Started
	}
	return w.seen.Add(-lateReport)
}

// called notes a command. One that asks nobody is running already, so a listing counts only if nothing in it can have
// changed since the command started.
func (w watcher) called(call *agents.ToolCall, ask string) {
	if call == nil || call.Kind != agents.ToolExecute || call.Command == nil {
		return
	}
	command := call.Command.Text
	if call.Command.Blob != "" {
		command = agents.Head(command, maxCommand) + "…"
	}
	w.update(func(calls []record, behind bool) []record {
		i := slices.IndexFunc(calls, func(r record) bool { return r.ID == call.ID && r.Ended.IsZero() })
		if i >= 0 && ask == "" && calls[i].Command == command {
			return nil
		} else if i >= 0 {
			calls = slices.Delete(calls, i, i+1)
		}
		r := record{Ask: ask, CommandRun: CommandRun{
			ID: call.ID, By: ByAgent, Command: command, Turn: w.state.TurnNumber(), Started: w.seen.UTC(),
		}}
		if ask == "" {
			if t := w.treeFor(command, behind); t != nil && t.newest.Before(w.earliestStart()) {
				r.Before = t.id
			}
		}
		return append(calls, r)
	})
}

// answered holds the check's approval back until the files are known as it will find them.
func (w watcher) answered(ask string, allowed bool) {
	w.holding(func(r record) bool { return r.Ask == ask }, func(r *record, behind bool, held func() bool) (keep bool) {
		if !allowed {
			return false
		}
		r.Ask, r.Started = "", w.seen.UTC()
		if t := w.treeFor(r.Command, behind); t != nil && (held() || t.newest.Before(w.seen)) {
			r.Before = t.id
		}
		return true
	})
}

// finished holds the check's result back, and with it the next approval, until the files are known as it left them.
func (w watcher) finished(result *agents.ToolFinished) {
	open := func(r record) bool { return r.ID == result.ID && r.Ended.IsZero() }
	w.holding(open, func(r *record, behind bool, _ func() bool) (keep bool) {
		r.Ask, r.Ended = "", w.seen.UTC()
		if result.Exit != nil {
			r.Status, r.Dir = &result.Exit.Status, result.Exit.Dir
		}
		if t := w.treeFor(r.Command, behind); t != nil {
			r.After = t.id
			if t.id == r.Before && w.isCheck(r.Command) {
				// Without them, the files that change later are not counted.
				_ = w.keepManifest(w.life, w.state.ID, t)
			}
		}
		return true
	})
}

// holding changes one record, if there is such. It waits if that is of the check, and held says whether it still does.
func (w watcher) holding(which func(record) bool, change func(r *record, behind bool, held func() bool) (keep bool)) {
	waiting, release := context.WithTimeout(w.life, patience)
	defer release()
	if w.Projects.Of(w.state).Check == "" {
		release()
	}
	done := w.update(func(calls []record, behind bool) []record {
		i := slices.IndexFunc(calls, which)
		if i < 0 {
			return nil
		}
		if !w.isCheck(calls[i].Command) {
			release()
		}
		if !change(&calls[i], behind, func() bool { return waiting.Err() == nil }) {
			return slices.Delete(calls, i, i+1)
		}
		return calls
	})
	select {
	case <-done:
	case <-waiting.Done():
	}
}
