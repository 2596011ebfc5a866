package history

import (
	"context"
	"database/sql"
	"encoding/json"
	"maps"
	"strings"
	"time"

	"perch/agents"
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
	return claims, s.Store.Query(ctx, func(r *sql.Rows) (bool, error) {
		var key string
		var value []byte
		var c claim
		if err := r.Scan(&key, &value); err != nil {
			return false, err
		}
		err := json.Unmarshal(value, &c)
		claims[strings.TrimPrefix(key, claimPrefix)] = c
		return true, err
	}, `SELECT key, value FROM settings WHERE session = '' AND key GLOB ?`, claimPrefix+"*")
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
	var events []agents.Event
	var times []int64
	err = s.Store.Query(ctx, func(r *sql.Rows) (bool, error) {
		var e agents.Event
		var at int64
		err := r.Scan(&e.Session, &e.Seq, &at, &e.Kind, (*[]byte)(&e.Data))
		events, times = append(events, e), append(times, at/1000)
		return true, err
	}, `SELECT session, seq, at, kind, data FROM events WHERE id > ? AND id <= ?
AND kind IN ('turn_started', 'prompt_steered', 'message', 'conversation_bound', 'session_deleted', 'process_changed')
ORDER BY id`, cursor, until)
	if err != nil {
		return false, err
	}
	changed := false
	err = s.write(func(b *batch) (err error) {
		for i, e := range events {
			payload, _ := e.Payload() // one that cannot be decoded has nothing to index
			switch p := payload.(type) {
			case *agents.ConversationBound:
				if _, runs := s.running.Load(e.Session); runs {
					s.running.Store(e.Session, &watched{})
				}
				if p.ID != "" && p.ForkAt == "" {
					changed, err = true, s.bound(ctx, b, p.ID, e.Session)
				}
			case *agents.ProcessChanged:
				s.processChanged(e.Session, p.Process, time.Unix(times[i], 0))
			case *agents.SessionDeleted:
				s.running.Delete(p.ID)
				changed, err = true, s.deleted(ctx, b, p.ID)
			default:
				if role, text := said(payload); text.Text != "" {
					b.add(message{e.Session, true, e.Seq, times[i], role, s.whole(ctx, e.Session, text)})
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
