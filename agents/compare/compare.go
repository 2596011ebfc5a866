// Package compare tries one prompt on several agents or models at once, each in a worktree of its own.
package compare

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"perch/agents"
	"perch/agents/digest"
	"perch/agents/folder"
	"perch/agents/session"
	"perch/agents/worktree"
	"perch/store"
)

// memberKey is the setting of a session that is being compared. It goes with the session.
const memberKey = "comparison"

type member struct {
	ID     string `json:"id"`
	Prompt string `json:"prompt"`
	Place  int    `json:"place"`
}

// Config is what a Service needs.
type Config struct {
	Store     *store.Store
	Sessions  *session.Manager
	Worktrees *worktree.Service
	Digests   *digest.Service
	// Changed announces "digests", with which a comparison changes.
	Changed func()
}

// Service is the comparisons of one machine.
type Service struct{ Config }

// New starts nothing.
func New(config Config) *Service { return &Service{config} }

// Contender is one way to do the task.
type Contender struct {
	Agent   string `json:"agent" maxLength:"100"`
	Account string `json:"account,omitempty" maxLength:"100"`
	Model   string `json:"model,omitempty" maxLength:"200"`
	Effort  string `json:"effort,omitempty" maxLength:"50"`
}

// NewComparison describes one to start.
type NewComparison struct {
	Dir        string      `json:"dir" maxLength:"4096" doc:"A folder in a git repository."`
	Prompt     string      `json:"prompt" minLength:"1"`
	Mode       agents.Mode `json:"mode,omitempty" enum:"ask,accept_edits,plan,auto,contained,yolo"`
	Contenders []Contender `json:"contenders" minItems:"2" maxItems:"6"`
}

// Comparison is the sessions that got one prompt, until one of them is kept.
type Comparison struct {
	ID       string    `json:"id"`
	Prompt   string    `json:"prompt" doc:"Its start."`
	Attempts []Attempt `json:"attempts"`
}

// Attempt is how one of them has fared.
type Attempt struct {
	Session    agents.Session `json:"session"`
	Digest     digest.Digest  `json:"digest"`
	DurationMS int64          `json:"duration_ms" doc:"Of its finished turns."`
}

// Start sends the prompt only once every session is made, so that a refusal leaves nothing.
func (s *Service) Start(ctx context.Context, caller agents.Caller, request NewComparison) (Comparison, error) {
	if err := agents.CheckPrompt(request.Prompt, nil); err != nil {
		return Comparison{}, err
	}
	ctx, key := context.WithoutCancel(ctx), cmp.Or(caller.Key, rand.Text())
	id := uuid.NewSHA1(uuid.NameSpaceURL, []byte("comparison:"+key)).String()
	title := agents.Prompt{Text: agents.Text{Text: request.Prompt}}.Title()
	var made []string
	for i, c := range request.Contenders {
		caller.Key = fmt.Sprint("comparison:", id, ":", i)
		driver, err := s.Sessions.Agents.Driver(agents.NameOf(s.Sessions.Agents.Drivers(), c.Agent))
		var reply agents.Reply
		if err == nil {
			name := agents.Shorten(agents.OneLine(driver.Info().Title+" "+c.Model), 60)
			reply, err = s.Sessions.Create(ctx, caller, agents.NewSession{
				Dir: request.Dir, Agent: c.Agent, Account: c.Account, Model: c.Model, Effort: c.Effort,
				Mode: request.Mode, Title: agents.Shorten(name+": "+title, 199), Worktree: &agents.NewWorktree{},
			})
		}
		if err == nil {
			made = append(made, reply.Session.ID)
			err = s.Store.SetSetting(ctx, reply.Session.ID, memberKey,
				member{id, agents.Shorten(request.Prompt, 500), i})
		}
		if err != nil {
			for _, id := range made {
				_ = errors.Join(s.clear(ctx, id),
					s.Sessions.Delete(ctx, agents.Caller{}, id)) // It shows on Home otherwise.
			}
			return Comparison{}, err
		}
	}
	defer s.Changed()
	for i, session := range made {
		caller.Key = fmt.Sprint("comparison:", id, ":", i, ":prompt")
		if _, err := s.Sessions.Send(ctx, caller, session, agents.NewPrompt{Text: request.Prompt}); err != nil {
			return Comparison{}, err
		}
	}
	return s.Get(ctx, id)
}

// List has the latest first.
func (s *Service) List(ctx context.Context) ([]Comparison, error) {
	members, err := store.Settings[member](ctx, s.Store, memberKey)
	slices.SortFunc(members, func(a, b store.Setting[member]) int { return a.Value.Place - b.Value.Place })
	all := []Comparison{}
	for _, m := range members {
		attempt, failure := s.attempt(ctx, m.Session)
		if err = cmp.Or(err, failure); failure != nil || attempt.Session.Archived {
			continue
		}
		i := slices.IndexFunc(all, func(c Comparison) bool { return c.ID == m.Value.ID })
		if i < 0 {
			i, all = len(all), append(all, Comparison{ID: m.Value.ID, Prompt: m.Value.Prompt})
		}
		all[i].Attempts = append(all[i].Attempts, attempt)
	}
	began := func(c Comparison) time.Time { return c.Attempts[0].Session.Created }
	slices.SortFunc(all, func(a, b Comparison) int { return began(b).Compare(began(a)) })
	return slices.DeleteFunc(all, func(c Comparison) bool { return len(c.Attempts) < 2 }), err
}

func (s *Service) attempt(ctx context.Context, id string) (a Attempt, err error) {
	if a.Session, err = s.Sessions.Get(ctx, id); err != nil || a.Session.Archived {
		return a, err
	}
	ends, err := s.Store.Events(ctx, store.EventQuery{Session: id, Kinds: store.Kinds(&agents.TurnEnded{})})
	for _, e := range ends {
		if payload, _ := agents.Event(e).Payload(); payload != nil {
			a.DurationMS += payload.(*agents.TurnEnded).DurationMS
		}
	}
	if err == nil {
		a.Digest, err = s.Digests.Of(ctx, id)
	}
	return a, err
}

// Get returns one that still has two sessions.
func (s *Service) Get(ctx context.Context, id string) (Comparison, error) {
	all, err := s.List(ctx)
	if i := slices.IndexFunc(all, func(c Comparison) bool { return c.ID == id }); i >= 0 {
		return all[i], err
	}
	return Comparison{}, cmp.Or[error](err, agents.Problemf(agents.CodeNotFound, "This comparison is over.").
		WithRemedy("The session that was kept is on Home."))
}

// Keep stops and archives the other sessions, and discards their worktrees and branches. A worktree in which the
// person has started another session stays.
func (s *Service) Keep(ctx context.Context, id, kept string) (agents.Session, error) {
	c, err := s.Get(ctx, id)
	if err == nil && !slices.ContainsFunc(c.Attempts, func(a Attempt) bool { return a.Session.ID == kept }) {
		err = agents.Problemf(agents.CodeInvalid, "That session is not part of this comparison.").
			WithRemedy("Choose one of its own.")
	}
	if err != nil {
		return agents.Session{}, err
	}
	defer s.Changed()
	for _, a := range c.Attempts {
		if a.Session.ID != kept {
			err = cmp.Or(err, s.clear(ctx, a.Session.ID))
		}
	}
	for _, a := range c.Attempts {
		if err == nil {
			err = s.Store.Write(ctx, func(tx *store.Tx) error { return tx.DeleteSetting(a.Session.ID, memberKey) })
		}
	}
	if err != nil {
		return agents.Session{}, err
	}
	return s.Sessions.Get(ctx, kept)
}

func (s *Service) clear(ctx context.Context, id string) error {
	_, err := s.Sessions.Stop(ctx, agents.Caller{}, id)
	if err == nil {
		_, err = s.Sessions.Await(ctx, id, func(state agents.Session) bool { return state.Status == agents.StatusIdle })
	}
	if err != nil {
		return err
	}
	review, err := s.Worktrees.Review(ctx, id)
	if agents.HasCode(err, agents.CodeNotFound) || err == nil && s.shared(ctx, id, review.Path) {
		_, err = s.Sessions.Change(ctx, agents.Caller{}, id, agents.Changes{Archived: new(true)})
		return err
	} else if err != nil {
		return err
	}
	return s.Worktrees.Discard(ctx, id, review.Version)
}

// shared reports whether another session lives in one's worktree. It is true if that cannot be told.
func (s *Service) shared(ctx context.Context, id, path string) bool {
	dirs, err := s.Store.SessionDirs(ctx)
	for other, dir := range dirs {
		if other != id && folder.Within(dir, path) {
			return true
		}
	}
	return err != nil
}
