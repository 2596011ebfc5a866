package history

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"perch/agents"
	"perch/agents/eventlog"
	"perch/agents/folder"
	"perch/agents/history/storage"
	"perch/store"
)

// logBudget bounds what a session's log takes from a transcript. The agent's memory is whole regardless.
var logBudget = budget{events: 2000, bytes: 4 << 20}

// ownerOf is the session that has taken a conversation over, if it still exists and has not moved on.
func (s *Service) ownerOf(ctx context.Context, id string) (state agents.Session, c claim, err error) {
	if found, err := s.Store.Setting(ctx, "", claimPrefix+id, &c); !found || err != nil {
		return state, c, err
	}
	if state, err = s.Sessions.Get(ctx, c.Session); agents.HasCode(err, agents.CodeNotFound) ||
		err == nil && state.Conversation != id {
		return agents.Session{}, c, nil
	}
	return state, c, err
}

// Continue returns the session that goes on with a conversation, and makes it if there is none.
func (s *Service) Continue(ctx context.Context, id string) (agents.Session, error) {
	state, earlier, err := s.ownerOf(ctx, id)
	if err != nil {
		return state, err
	}
	if state.ID != "" {
		return state, s.CatchUp(ctx, state.ID)
	}
	t, err := s.described(ctx, id)
	if err != nil {
		return state, err
	}
	defer t.Close()
	if s.held(ctx, t.Conversation) {
		return state, errHeld()
	}
	a, from, err := s.adoption(ctx, t, storage.End)
	if err != nil {
		return state, err
	}
	a.ID = uuid.NewSHA1(uuid.NameSpaceURL, []byte(claimPrefix+id+earlier.Session)).String()
	a.Write = func(tx *store.Tx) error { return tx.SetSetting("", claimPrefix+id, claim{Session: a.ID, From: from}) }
	return s.adopt(ctx, a)
}

func (s *Service) adopt(ctx context.Context, a eventlog.Adoption) (agents.Session, error) {
	if _, err := s.Sessions.Adopt(ctx, a); err != nil {
		return agents.Session{}, err
	}
	return s.Sessions.Get(ctx, a.ID)
}

// adoption is a session with the turns before a position, and where in the transcript its log begins.
func (s *Service) adoption(
	ctx context.Context, t *transcript, until int64,
) (a eventlog.Adoption, from int64, err error) {
	if _, err := folder.Existing(t.Dir); err != nil {
		return a, 0, agents.Problemf(agents.CodeBadFolder, "This conversation's folder, %s, is gone.", t.Dir).
			WithRemedy("Put the folder back to go on with it.")
	}
	records, whole, err := t.tail(until, logBudget)
	if err != nil {
		return a, 0, err
	}
	if len(records) == 0 {
		return a, 0, agents.Problemf(agents.CodeInvalid, "Nothing has been said in this conversation yet.").
			WithRemedy("Start a new session instead.")
	}
	settings, err := s.Sessions.Specs.Settings(ctx)
	if info, _ := s.driver(t.Agent); !slices.Contains(info.Modes, settings.DefaultMode) {
		settings.DefaultMode = agents.ModeAsk
	}
	a = eventlog.Adoption{
		Details: agents.Details{Title: t.Title}, Conversation: t.ID, Created: records[0].At, Active: time.Now(),
		Spec: agents.Spec{Agent: t.Agent, Account: t.Account, Dir: t.Dir, Mode: settings.DefaultMode},
	}
	if !whole {
		from, a.History = records[0].position, []eventlog.Past{earlierTurns(records[0].At)}
	}
	if records[0].Prompt() == nil {
		a.History = append(a.History, eventlog.Past{At: records[0].At, Payload: &agents.TurnStarted{}})
	}
	for _, r := range records {
		a.History = append(a.History, r.past()...)
	}
	return a, from, err
}

func earlierTurns(at time.Time) eventlog.Past {
	return eventlog.Past{
		At: at,
		Payload: &agents.Notice{
			Level: agents.LevelInfo,
			Problem: *agents.Problemf("earlier_turns", "Earlier turns from the terminal are not shown here.").
				WithRemedy("Read them under Transcript in the session's details."),
		},
	}
}
