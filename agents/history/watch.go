package history

import (
	"context"
	"log/slog"
	"os"
	"time"

	"perch/agents"
	"perch/agents/archive"
)

const maxMisses = 3

// watched is the file of a session that has a process, as it was when it was last compared with the log.
type watched struct {
	path string
	size int64
	// safe says that a terminal cannot get ahead of the process: the agent keeps it out, or rereads what it wrote.
	safe bool
	// misses counts the searches for a file that is not there.
	misses int
}

// processChanged follows the log. A process that has just ended may have left a note that needs correcting.
func (s *Service) processChanged(id string, process agents.Process, at time.Time) {
	if process != agents.ProcessParked {
		s.running.Store(id, &watched{})
		return
	}
	s.running.Delete(id)
	if time.Since(at) < scanEvery {
		s.ended.Store(id, true)
	}
}

// watch lets each session go on when its terminal has let go, and ends a process as soon as a terminal is ahead of it.
func (s *Service) watch(ctx context.Context) {
	paused, _ := s.Store.SessionsPausedBy(ctx,
		agents.PauseTerminal) // A failure loses nothing: each prompt is checked first.
	for _, id := range paused {
		s.waiting.Store(id, true)
	}
	for pause(ctx, watchEvery) {
		due := map[string]bool{}
		for id, file := range s.running.Range {
			if s.hasGrown(ctx, id.(string), file.(*watched)) {
				due[id.(string)] = true
			}
		}
		for id := range s.ended.Range {
			s.ended.Delete(id)
			due[id.(string)] = true
		}
		for id := range s.waiting.Range {
			due[id.(string)] = true
		}
		for id := range due {
			if err := s.CatchUp(ctx, id); err != nil {
				slog.Debug("a session could not be taken back from a terminal", "session", id, "err", err)
			}
		}
	}
}

// watchRunning takes up the processes that were there before the server.
func (s *Service) watchRunning(ctx context.Context) {
	sessions, _ := s.Sessions.Prominent(ctx) // A failure loses nothing: each prompt is checked first.
	for _, state := range sessions {
		if state.Process == agents.ProcessRunning {
			s.running.Store(state.ID, &watched{})
		}
	}
}

// hasGrown reports whether a session is between turns, and its file has changed since it was last asked.
func (s *Service) hasGrown(ctx context.Context, id string, w *watched) bool {
	if w.safe || w.misses >= maxMisses {
		return false
	}
	if info, err := os.Stat(w.path); err == nil && info.Size() == w.size {
		return false
	}
	state, err := s.Sessions.Get(ctx, id)
	if err != nil || state.Status != agents.StatusIdle || state.Conversation == "" {
		return false
	}
	_, format := s.driver(state.Spec.Agent)
	if _, pins := format.(archive.Pinner); !pins {
		w.safe = true
		return false
	}
	found, _, _ := s.find(ctx, state.Spec.Agent, state.Conversation)
	file := found[state.Conversation]
	w.path, w.size = file.Path, file.Size
	if w.path == "" {
		w.misses++
	}
	return w.path != ""
}
