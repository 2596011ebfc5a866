package history

import (
	"context"
	"maps"
	"strings"
	"time"

	"perch/agents"
	"perch/store"
)

const (
	claimPrefix = "conversation:"
	logSlice    = 1000
)

// claim says that a conversation belongs to a session. It outlives the session, since the agent's file does: what has
// been deleted in perch must not come back as history.
type claim struct {
	Session string `json:"session"`
	// From is where the session's log takes over from the transcript.
	From    int64 `json:"from,omitempty"`
	Deleted bool  `json:"deleted,omitempty"`
}

func (s *Service) allClaims(ctx context.Context) (map[string]claim, error) {
	claims := map[string]claim{}
	stored, err := store.Settings[claim](ctx, s.Store, claimPrefix+"*")
	for _, setting := range stored {
		claims[strings.TrimPrefix(setting.Key, claimPrefix)] = setting.Value
	}
	return claims, err
}

// followLog indexes a slice of the sessions' events. Its cursor is committed with the index.
func (s *Service) followLog(ctx context.Context) (more bool, err error) {
	var cursor int64
	if err := s.db.QueryRow(`SELECT cursor FROM progress`).Scan(&cursor); err != nil {
		return false, err
	}
	last, err := s.Store.LastEventID(ctx)
	if err != nil || last <= cursor {
		return false, err
	}
	until := min(last, cursor+logSlice)
	events, err := s.Store.Events(ctx, store.EventQuery{AfterID: cursor, ThroughID: until, Kinds: store.Kinds(
		&agents.TurnStarted{}, &agents.PromptSteered{}, &agents.Message{}, &agents.ConversationBound{},
		&agents.SessionDeleted{}, &agents.ProcessChanged{})})
	if err != nil {
		return false, err
	}
	changed := false
	err = s.write(func(b *batch) (err error) {
		for _, e := range events {
			payload, _ := agents.Event(e).Payload() // one that cannot be decoded has nothing to index
			switch p := payload.(type) {
			case *agents.ConversationBound:
				if _, runs := s.running.Load(e.Session); runs {
					s.running.Store(e.Session, &watched{})
				}
				if p.ID != "" && p.ForkAt == "" {
					changed, err = true, s.bound(ctx, b, p.ID, e.Session)
				}
			case *agents.ProcessChanged:
				s.processChanged(e.Session, p.Process, e.At.Truncate(time.Second))
			case *agents.SessionDeleted:
				s.running.Delete(p.ID)
				changed, err = true, s.deleted(ctx, b, p.ID)
			default:
				if role, text := said(payload); text.Text != "" {
					b.add(message{e.Session, true, e.Seq, e.At.Unix(), role, s.whole(ctx, e.Session, text)})
				}
			}
			if err != nil {
				return err
			}
		}
		b.exec(`UPDATE progress SET cursor = ?`, until)
		return nil
	})
	if changed {
		s.Changed()
	}
	return until < last, err
}

func (s *Service) whole(ctx context.Context, session string, text agents.Text) string {
	if text.Blob != "" {
		if data, err := s.Store.Blob(ctx, session, text.Blob); err == nil {
			return string(data[:min(len(data), maxText)])
		}
	}
	return text.Text
}

// bound takes a conversation out of Recent, and out of search as far as the session's log has its text.
func (s *Service) bound(ctx context.Context, b *batch, conversation, session string) error {
	var c claim
	_, err := s.Store.Setting(ctx, "", claimPrefix+conversation, &c)
	if err == nil && c.Session != session {
		c = claim{Session: session}
		err = s.Store.SetSetting(ctx, "", claimPrefix+conversation, c)
	}
	s.claims[conversation] = c
	b.exec(`UPDATE transcripts SET listed = 0 WHERE id = ?`, conversation)
	b.remove(conversation, `seq >= ? AND NOT in_session`, seqAt(c.From))
	return err
}

func (s *Service) deleted(ctx context.Context, b *batch, session string) error {
	// A session that is deleted at once may take its events with it before they are seen.
	claims, err := s.allClaims(ctx)
	if err != nil {
		return err
	}
	s.erased = true
	b.remove(session, `in_session`)
	b.exec(`UPDATE progress SET erased = 1`)
	maps.DeleteFunc(claims, func(_ string, c claim) bool { return c.Session != session })
	for conversation := range claims {
		s.claims[conversation] = claim{Session: session, Deleted: true}
		b.forget(conversation)
		b.exec(`DELETE FROM transcripts WHERE id = ?`, conversation)
		if err := s.Store.SetSetting(ctx, "", claimPrefix+conversation, s.claims[conversation]); err != nil {
			return err
		}
	}
	return nil
}
