// Package early starts an agent while a person is still typing its prompt.
package early

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"reflect"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
	"perch/agents/session"
)

// Config is what a Service needs.
type Config struct {
	Sessions *session.Manager
	Dir      string // for the notes of sessions that are expected
	// Allowed is false while no agent should start on this machine.
	Allowed func() bool
	// Prepare does for a parked session what the gates do before a launch. If it fails, the agent waits for its prompt.
	Prepare func(context.Context, agents.Session) error
	// Scan begins the snapshot that a turn will need, and Forget drops that of a session which never came to be.
	Scan   func(session string, spec agents.Spec)
	Forget func(session string)
}

// Service is the early starts of one machine.
type Service struct {
	Config
	left []os.DirEntry // the notes that a crash has left
}

// New starts nothing.
func New(config Config) *Service {
	left, _ := os.ReadDir(config.Dir) // It is missing until the first is expected.
	return &Service{config, left}
}

func (s *Service) run(context.Context) {
	for _, note := range s.left {
		s.clearUp(note.Name())
	}
}

// clearUp removes what was made for a session that was expected, unless that has come to be.
func (s *Service) clearUp(id string) {
	if _, err := s.Sessions.Get(context.Background(), id); agents.HasCode(err, agents.CodeNotFound) {
		_ = os.Remove(s.Sessions.FilesDir(id)) // It is empty, if it was made at all.
		s.Forget(id)
	}
	_ = os.Remove(filepath.Join(s.Dir, id)) // The next start tries again.
}

var ExpectSession = feature.Endpoint[feature.Body[agents.NewSession], feature.Nothing]{
	Permission: auth.Owner, Method: "POST", Path: "/sessions/expect", ID: "expectSession", Harmless: true,
	Doc: "Say that such a session is about to be created, so that its agent can start now",
}

var ExpectPrompt = feature.Endpoint[feature.InSession, feature.Nothing]{
	Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/expect", ID: "expectPrompt", Harmless: true,
	Doc: "Say that a prompt is being typed, so that a parked agent can start now",
}

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{Work: []func(context.Context){s.run}, Routes: []feature.Route{
		feature.Serve(ExpectSession, func(ctx context.Context, in *feature.Body[agents.NewSession]) (feature.Nothing,
			error) {
			s.expectSession(ctx, in.Body)
			return nil, nil
		}),
		feature.Serve(ExpectPrompt, func(ctx context.Context, in *feature.InSession) (feature.Nothing, error) {
			return nil, s.expectPrompt(context.WithoutCancel(ctx), in.ID)
		}),
	}}
}

func (s *Service) expectSession(ctx context.Context, request agents.NewSession) {
	if !s.Allowed() {
		return
	}
	if id, spec := s.Sessions.Starter.Expect(ctx, request, s.clearUp); id != "" &&
		cmp.Or(os.MkdirAll(s.Dir, 0o700), os.WriteFile(filepath.Join(s.Dir, id), nil, 0o600)) == nil {
		s.Scan(id, spec)
	}
}

func (s *Service) expectPrompt(ctx context.Context, id string) error {
	state, err := s.Sessions.Get(ctx, id)
	if err != nil || !atRest(state) || !s.Allowed() {
		return err
	}
	s.Scan(id, state.Spec)
	// An agent that has nothing to resume may store a new conversation as it starts.
	if state.Process != agents.ProcessParked || state.Conversation == "" || state.ForkAt != "" ||
		s.Prepare(ctx, state) != nil {
		return nil //nolint:nilerr // The prompt meets the same, and says why.
	}
	_, err = s.Sessions.Revise(ctx, agents.Caller{}, id, func(r session.Revision) error {
		if now := r.State(); atRest(now) && now.Conversation == state.Conversation &&
			reflect.DeepEqual(now.Spec, state.Spec) {
			r.StartAgent()
		}
		return nil
	})
	return err
}

func atRest(state agents.Session) bool {
	return state.Seq > 0 && state.Status == agents.StatusIdle && len(state.Pauses) == 0 && !state.Archived
}
