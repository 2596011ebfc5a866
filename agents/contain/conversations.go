package contain

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"perch/agents"
	"perch/agents/archive"
	"perch/agents/contain/box"
	"perch/store"
)

func (s *Service) boundFile(session string) string {
	return filepath.Join(box.SessionDir(s.state, session), "conversations")
}

// noteBound tells a session's warden which transcripts to carry out.
func (s *Service) noteBound(state agents.Session, events []store.Event) {
	for _, e := range events {
		var bound agents.ConversationBound
		if !state.Spec.IsContained() || e.Kind != bound.Kind() || json.Unmarshal(e.Data, &bound) != nil ||
			bound.ForkAt != "" {
			continue
		}
		if err := s.addBound(state.ID, bound.ID); err != nil {
			slog.Warn("a contained conversation stays in its own folder", "session", state.ID, "err", err)
		}
	}
}

func (s *Service) addBound(session, conversation string) error {
	_ = os.MkdirAll(box.SessionDir(s.state, session), 0o700) // Opening reports it.
	file, err := os.OpenFile(s.boundFile(session), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, conversation)
	return errors.Join(err, file.Close())
}

// Home is what takes the place of an agent's folder in a session's box. Contained programs write to it.
func (s *Service) Home(session, agent string, home agents.Home) agents.Home {
	if home.Dir = filepath.Join(home.Dir, standIns, session); home.Transcripts == "" {
		home.Dir = filepath.Join(box.SessionDir(s.state, session), agent)
		home.Database = filepath.Join(home.Dir, agents.OwnDatabase)
	}
	return home
}

// Places are the agents' usual ones, and those of contained sessions.
func (s *Service) Places(ctx context.Context) ([]archive.Place, error) {
	places, err := s.Accounts.Places(ctx)
	sessions, _ := os.ReadDir(box.SessionDir(s.state, ""))
	for _, place := range places {
		for _, session := range sessions {
			own := place
			own.Home = s.Home(session.Name(), place.Agent, place.Home)
			database, missing := os.Lstat(own.Home.Database)
			if _, unused := os.Stat(own.Home.Dir); missing == nil && database.Mode().IsRegular() ||
				own.Home.Database == "" && unused == nil {
				places = append(places, own)
			}
		}
	}
	return places, err
}
