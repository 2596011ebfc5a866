package travel

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"perch/agents"
	"perch/agents/bundle"
	"perch/agents/handover/seed"
	"perch/agents/memory"
	"perch/agents/session"
	"perch/agents/worktree"
	"perch/store"
)

// carryOut makes the session of an accepted arrival. Each step is safe to repeat.
func (s *Service) carryOut(ctx context.Context, p plan) error {
	m, err := bundle.ReadManifest(p.Bundle)
	if err != nil {
		return err
	}
	spec := narrowed(m.Spec)
	spec.Dir, m.Details.Archived = p.Dir, false
	m.Details.Title, m.Details.Workspace = agents.Shorten(agents.OneLine(m.Details.Title), 199),
		agents.Shorten(agents.OneLine(m.Details.Workspace), 199)
	at := progress{Move: p.Move, Lines: p.Skip}
	var stored progress
	if _, err := s.Store.Setting(ctx, p.Session, progressKey, &stored); err != nil {
		return err
	} else if stored.Move == p.Move {
		at = stored
	}
	_, err = s.Sessions.Revise(ctx, agents.Caller{}, p.Session, func(r session.Revision) error {
		if created := (&agents.SessionCreated{Details: m.Details, Spec: spec}); r.State().Seq == 0 {
			data, _ := json.Marshal(created) // It always encodes.
			r.Replay(store.Event{At: m.Created, Kind: created.Kind(), Data: data, Imported: true}, created)
		}
		r.SetPause(agents.PauseSealed, agents.Problemf(CodeArriving, "This session is still arriving.").
			WithRemedy("It is ready in a moment."))
		r.Write(func(tx *store.Tx) error { return tx.SetSetting(p.Session, progressKey, at) })
		return nil
	})
	if err == nil {
		err = s.takeBlobs(ctx, p)
	}
	if err == nil {
		err = s.replay(ctx, p, at.Lines)
	}
	if err == nil {
		err = s.takeConversations(p)
	}
	if err != nil {
		return err
	}
	_ = s.Sessions.RestoreFilesOf(ctx, p.Session) // One that is missing was missing there too.
	return s.open(ctx, p, m, spec)
}

func eachBlob(dir string, each func(id string, data []byte, upload bool) error) error {
	visit := func(folder string) error {
		return bundle.Each(dir, folder, func(name, path string) error {
			data, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			return each(name, data, folder == bundle.Uploads)
		})
	}
	if err := visit(bundle.Blobs); err != nil {
		return err
	}
	return visit(bundle.Uploads)
}

// takeBlobs also takes the settings that travel.
func (s *Service) takeBlobs(ctx context.Context, p plan) error {
	var writes []func(*store.Tx) error
	size := 0
	flush := func() error {
		defer func() { writes, size = nil, 0 }()
		return s.Store.Write(ctx, func(tx *store.Tx) (err error) {
			for _, write := range writes {
				err = cmp.Or(err, write(tx))
			}
			return err
		})
	}
	add := func(bytes int, write func(*store.Tx) error) error {
		if writes, size = append(writes, write), size+bytes+200; size < batchBytes {
			return nil
		}
		return flush()
	}
	err := eachBlob(p.Bundle, func(id string, data []byte, upload bool) error {
		return add(len(data), func(tx *store.Tx) error { return tx.PutBlob(p.Session, id, data, upload) })
	})
	if err != nil {
		return err
	}
	err = bundle.Each(p.Bundle, bundle.Settings, func(name, file string) error {
		key, _ := url.PathUnescape(name)
		data, err := os.ReadFile(file)
		if err != nil || !json.Valid(data) {
			return err
		}
		return add(len(data), func(tx *store.Tx) error { return takeSetting(tx, p.Session, key, data) })
	})
	return cmp.Or(err, flush())
}

// takeSetting passes over any that is not one of those that are carried.
func takeSetting(tx *store.Tx, session, key string, value json.RawMessage) error {
	if id, is := strings.CutPrefix(key, runKey); is {
		return tx.SetSetting(session, runKey+id, value)
	} else if id, is := strings.CutPrefix(key, linesKey); is {
		return tx.SetSetting(session, linesKey+id, value)
	} else if key == commentsKey {
		return tx.SetSetting(session, commentsKey, value)
	}
	return nil
}

// takeConversations leaves them where they wait for their agents.
func (s *Service) takeConversations(p plan) error {
	from, to := filepath.Join(p.Bundle, bundle.Conversations), s.Memory.Waiting(p.Session)
	if _, err := os.Stat(from); err != nil || p.Fork {
		return nil //nolint:nilerr // It has none, or they have been taken.
	}
	if err := errors.Join(os.RemoveAll(to), os.MkdirAll(filepath.Dir(to), 0o700)); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// open ends the arrival, in one commit.
func (s *Service) open(ctx context.Context, p plan, m bundle.Manifest, spec agents.Spec) error {
	state, err := s.Sessions.Get(ctx, p.Session)
	if err != nil {
		return err
	}
	if _, missing := s.Sessions.Blob(ctx, p.Session, m.Seed); missing != nil {
		m.Seed = ""
	}
	var told *agents.AgentSwitched
	c := memory.Conversation{Agent: spec.Agent, ID: m.Conversation}
	if _, waits := os.Stat(filepath.Join(s.Memory.Waiting(p.Session), c.Agent, c.ID)); p.Fork ||
		m.Conversation != "" && (!c.Valid() || waits != nil) {
		// The agent cannot have its own memory here, so it is told what has happened.
		text, err := seed.Source{Store: s.Store, Sessions: s.Sessions}.
			Make(ctx, seed.Request{Session: state, For: p.Session, Spec: spec, Through: state.TurnNumber()})
		if err != nil {
			return err
		}
		m.Conversation, m.ForkAt = "", ""
		told = &agents.AgentSwitched{From: agents.Stint{Agent: spec.Agent}, To: spec.Agent,
			Handed: agents.Text{Text: text}}
	}
	_, err = s.Sessions.Revise(ctx, agents.Caller{}, p.Session, func(r session.Revision) error {
		if r.State().Seq == 0 {
			return agents.NoSession()
		}
		r.CloseAsks()
		if now := r.State(); now.Running() {
			ended := &agents.TurnEnded{Outcome: agents.OutcomeInterrupted, Problem: cutOff(p)}
			data, _ := json.Marshal(ended) // It always encodes.
			// What the agent stored after its last turn's end would be taken for a terminal's doing.
			at := slices.MaxFunc([]time.Time{m.Active, m.At}, time.Time.Compare)
			r.Replay(store.Event{At: at, Kind: ended.Kind(), Data: data, Imported: true}, ended)
		}
		r.Emit(&agents.SessionArrived{Move: p.Move, From: p.From})
		r.Emit(&agents.DetailsChanged{Details: m.Details})
		r.SetSpec(spec)
		if told != nil {
			r.Emit(told)
			m.Seed = told.Handed.Blob
		}
		r.Emit(&agents.ConversationBound{ID: m.Conversation, ForkAt: m.ForkAt})
		r.Emit(&agents.Seen{})
		untold := r.Untold()
		untold.Seed, untold.Sown, untold.Notes = m.Seed, false, append(m.Notes, s.arrivalNote(p, m))
		for _, notice := range noticesOf(p, m) {
			r.Emit(notice)
		}
		rest(r, p, m)
		r.Write(p.done)
		r.Write(func(tx *store.Tx) error { return tx.DeleteSetting(p.Session, worktree.RemovedKey) })
		return nil
	})
	return err
}

func cutOff(p plan) *agents.Problem {
	return agents.Problemf(agents.CodeCutOff, "This turn was under way on %s, and its work is not here.",
		cmp.Or(p.From, "another machine")).WithRemedy("Check where it stands, then continue.")
}

// rest queues the prompts that came along, and lifts every pause but the one that keeps them from running.
func rest(r session.Revision, p plan, m bundle.Manifest) {
	for _, prompt := range m.Queue[:min(len(m.Queue), agents.MaxQueued)] {
		if uuid.Validate(prompt.ID) == nil && r.State().Queued(prompt.ID) < 0 {
			prompt.Author = "" // Whatever sent it has stayed behind.
			r.Emit(&agents.PromptQueued{Prompt: prompt})
		}
	}
	for _, pause := range r.State().Pauses {
		r.SetPause(pause.Owner, nil)
	}
	if state := r.State(); state.Turn != nil && state.Turn.Problem != nil && *state.Turn.Problem == *cutOff(p) {
		r.SetPause(agents.PauseTrouble, cutOff(p))
	} else if len(state.Queue) > 0 {
		r.SetPause(agents.PauseTrouble, agents.Problemf(agents.CodeArrived,
			"It has arrived with prompts in its queue.").
			WithRemedy("They wait until you let them run."))
	}
}

func (s *Service) arrivalNote(p plan, m bundle.Manifest) string {
	note := fmt.Sprintf("Note from perch: this session is on another machine now. Its folder was %q, and is now %q. "+
		"Files that git ignores, such as installed dependencies, may be missing. Attached files are below %q.",
		m.Spec.Dir, p.Dir, s.Sessions.FilesDir(p.Session))
	if m.LastTurn > m.Turn {
		note += fmt.Sprintf(" The files are as they were after turn %d. What was done after that is not here.", m.Turn)
	}
	return note
}

func noticesOf(p plan, m bundle.Manifest) (notices []*agents.Notice) {
	if m.Checkout == nil {
		notices = append(notices, info("no_files", "Its files have not come along."))
	}
	if m.LastTurn > m.Turn {
		notices = append(notices, info("not_included",
			"The files and the agent's memory are as they were after turn %d. Later work is only in the chat.", m.Turn))
	}
	if p.Session != m.ID {
		notices = append(notices, info("forked", "This machine has another history of this session. Both are kept."))
	}
	return notices
}
