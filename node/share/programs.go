package share

import (
	"context"
	"log/slog"
	"strings"

	"perch/agents"
)

// codeProgramsRunning refuses to let a guest edit files that something would run as the owner.
const codeProgramsRunning = "programs_running"

// nothingRuns fails while a program may load what a guest writes into the folders. perch ends none of them, since one
// may hold the owner's unsaved work.
func (s *Service) nothingRuns(ctx context.Context, folders []string) error {
	names, err := s.Programs(ctx, folders)
	if err != nil || len(names) == 0 {
		return err
	}
	listed := strings.Join(names[:min(len(names), 5)], ", ")
	return &agents.Problem{
		Code:   codeProgramsRunning,
		Detail: "A guest cannot edit while programs in the folder could run their edits: " + listed + ".",
		Remedy: "Stop them, or share a worktree instead.",
	}
}

// guardEdits stops a guest's turn during which a program has started in its folders.
func (s *Service) guardEdits(ctx context.Context, l *link) {
	turn, prompt := s.runningPrompt(ctx, l)
	if prompt == nil || !prompt.Confined {
		return
	}
	cause := asProblem(s.nothingRuns(ctx, l.Folders))
	if cause == nil || ctx.Err() != nil {
		return
	}
	_, err := s.Sessions.StopTurn(ctx, agents.Caller{}, l.Session, turn)
	if err == nil && l.guarded != turn {
		l.guarded = turn
		notice := &agents.Notice{Level: agents.LevelInfo, Problem: *cause}
		_, err = s.Sessions.Record(ctx, agents.Caller{}, l.Session, notice, nil)
	}
	if err != nil && ctx.Err() == nil {
		slog.Warn("a guest's turn could not be stopped; trying again", "session", l.Session, "err", err)
	}
}

// runningPrompt returns the running turn and its prompt, which is nil if there is none or it cannot be read.
func (s *Service) runningPrompt(ctx context.Context, l *link) (turn int64, prompt *agents.Prompt) {
	state, err := s.Sessions.Get(ctx, l.Session)
	if err != nil || !state.Running() {
		return 0, nil
	}
	page, err := s.Sessions.EventsBefore(ctx, l.Session, "", state.Turn.Seq+1)
	if err != nil || len(page.Events) == 0 {
		return 0, nil
	}
	payload, _ := page.Events[len(page.Events)-1].Payload()
	if started, ok := payload.(*agents.TurnStarted); ok {
		return state.Turn.Number, started.Prompt
	}
	return 0, nil
}
