package project

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/forge"
	"perch/agents/git"
	"perch/agents/policy"
	"perch/agents/session"
	"perch/store"
)

const settingKey = "project:"

// Config is what a Service needs.
type Config struct {
	Store    *store.Store
	Sessions *session.Manager
	Forges   *forge.Service
	Git      *git.Personal
	// Changed announces "projects", and "clones" for a clone's progress.
	Changed func(topic string)
}

// Service is the projects of one machine.
type Service struct {
	Config
	clones *clones

	changing sync.Mutex
	known    atomic.Pointer[map[string]Project] // by folder; replaced, never changed
}

// New reads the projects.
func New(ctx context.Context, config Config) (*Service, error) {
	all, err := store.Settings[Project](ctx, config.Store, settingKey+"*")
	s, known := &Service{Config: config, clones: newClones()}, map[string]Project{}
	for _, setting := range all {
		known[setting.Value.Dir] = setting.Value
	}
	s.known.Store(&known)
	return s, err
}

// Of is a session's project. It never blocks.
func (s *Service) Of(state agents.Session) Project {
	known := *s.known.Load()
	if len(known) == 0 {
		return Project{}
	}
	return known[FolderOf(state)]
}

// At is the project of a folder.
func (s *Service) At(dir string) Project {
	place := locate(dir)
	p := (*s.known.Load())[place.Dir]
	p.Dir, p.Repository = place.Dir, place.Repository
	return p
}

// List has the folders of recent sessions, the latest first, and then the other projects that have settings.
func (s *Service) List(ctx context.Context) ([]Project, error) {
	recent, err := s.Sessions.RecentFolders(ctx)
	all, listed := []Project{}, map[string]bool{}
	for _, dir := range slices.Concat(recent, slices.Sorted(maps.Keys(*s.known.Load()))) {
		if _, gone := folder.Existing(dir); gone != nil {
			continue
		}
		if p := s.At(dir); !listed[p.Dir] {
			all, listed[p.Dir] = append(all, p), true
		}
	}
	return all, err
}

// Change runs nothing.
func (s *Service) Change(ctx context.Context, typed string, changes ProjectChanges) (Project, error) {
	if changes.Agent != nil && strings.TrimSpace(*changes.Agent) != "" {
		changes.Agent = new(agents.NameOf(s.Sessions.Agents.Drivers(), *changes.Agent))
		if _, err := s.Sessions.Agents.Driver(*changes.Agent); err != nil {
			return Project{}, err
		}
	}
	return s.update(ctx, typed, func(p Project) (Project, error) { return p.with(changes) })
}

func (s *Service) update(ctx context.Context, typed string, change func(Project) (Project, error)) (Project, error) {
	dir, err := folder.Existing(typed)
	if err != nil {
		return Project{}, err
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	p, err := change(s.At(dir))
	if err != nil {
		return p, err
	}
	return p, s.store(ctx, p.Dir, &p)
}

// Forget drops a project's settings, and touches none of its files or sessions.
func (s *Service) Forget(ctx context.Context, typed string) error {
	if dir, err := folder.Existing(typed); err == nil {
		typed = locate(dir).Dir
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	return s.store(ctx, typed, nil)
}

func (s *Service) store(ctx context.Context, dir string, p *Project) error {
	key, known := settingKey+store.Hash([]byte(dir)), maps.Clone(*s.known.Load())
	err := s.Store.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error {
		if p == nil {
			delete(known, dir)
			return tx.DeleteSetting("", key)
		}
		known[dir] = *p
		return tx.SetSetting("", key, p)
	})
	if err == nil {
		s.known.Store(&known)
		s.Changed("projects")
	}
	return err
}

// noteAllowed keeps what an answer allows for the whole project, before the agent gets that answer.
func (s *Service) noteAllowed(state agents.Session, events []store.Event) {
	for _, e := range events {
		var closed agents.AskClosed
		if e.Imported || e.Kind != closed.Kind() || json.Unmarshal(e.Data, &closed) != nil || len(closed.Shared) == 0 {
			continue
		}
		_, err := s.update(context.Background(), FolderOf(state), func(p Project) (Project, error) {
			p.Allowlist = policy.Add(p.Allowlist, closed.Shared)
			return p, nil
		})
		if err != nil {
			slog.Warn("a project's allowlist could not be added to", "session", state.ID, "err", err)
		}
	}
}
