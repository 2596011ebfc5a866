package commands

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/holder"
	"perch/agents/session"
	"perch/agents/shell"
	"perch/store"
)

// Config is what a Service needs.
type Config struct {
	Store    *store.Store
	Sessions *session.Manager
	Dir      string   // the data folder
	Launcher []string // the command that runs holder.Main. Its program also runs relay.Main
	Login    *shell.Login
	HoldFor  time.Duration

	// GuestEdits reports whether someone other than the owner may write a session's files, which a command would run.
	GuestEdits func(ctx context.Context, session string) bool
	Wrapper    shell.Wrapper
	// Tree, if not nil, names what a session's folder holds, or returns "". It is asked before and after a command.
	Tree func(context.Context, agents.Session) string
	// Ending is the cause of Run's context for which commands are stopped. Any other leaves them to the next server.
	Ending error
	// Changed announces "commands" for a start or an end, and "command:ID" for those and for output.
	Changed func(topic string)
}

// Service is the commands of one machine.
type Service struct {
	config    Config
	deletions *store.Follower
	starting  folder.Locks // by command

	life context.Context
	end  context.CancelFunc
	work sync.WaitGroup

	mu sync.Mutex
	// jobs has the commands that run, and those that have just ended and still have their files.
	jobs    map[string]*job
	left    []*job // by the last server, until Run takes them over
	closing bool
}

// New reads which commands an earlier server left running. It leaves them alone until Run.
func New(ctx context.Context, config Config) (_ *Service, err error) {
	s := &Service{config: config, jobs: map[string]*job{}}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	if s.deletions, err = config.Store.Follower(ctx, "commands", &agents.SessionDeleted{}); err != nil {
		return nil, err
	}
	running, err := store.Settings[open](ctx, config.Store, openKey+"*")
	if err != nil {
		return nil, err
	}
	for _, r := range running {
		state, err := config.Sessions.Get(ctx, r.Session)
		if agents.HasCode(err, agents.CodeNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		j := newJob(state, r.Value, config.Dir)
		s.jobs[j.ID], s.left = j, append(s.left, j)
	}
	return s, nil
}

// Run follows the commands until ctx ends.
func (s *Service) Run(ctx context.Context) {
	for _, j := range s.left {
		s.work.Go(func() { s.follow(j, nil) })
	}
	entries, _ := os.ReadDir(foldersIn(s.config.Dir)) // missing until the first command
	for _, entry := range entries {
		if s.job(entry.Name()) == nil {
			s.work.Go(func() { warn(holder.Remove(filepath.Join(foldersIn(s.config.Dir), entry.Name()))) })
		}
	}
	s.deletions.Run(ctx, func(events []store.Event) (func(*store.Tx) error, error) {
		for _, e := range events {
			payload, _ := agents.Event(e).Payload()
			for _, j := range s.all() {
				if gone, ok := payload.(*agents.SessionDeleted); ok && gone.ID == j.session.ID {
					j.discard()
				}
			}
		}
		return nil, nil
	})
	s.mu.Lock()
	s.closing = true
	s.mu.Unlock()
	if s.config.Ending != nil && errors.Is(context.Cause(ctx), s.config.Ending) {
		s.stopAll()
	}
	s.end()
	s.work.Wait()
}

// stopPatience is how long a server that is ending waits to record the ends of its commands.
const stopPatience = 10 * time.Second

func (s *Service) stopAll() {
	ctx, cancel := context.WithTimeout(s.life, stopPatience)
	defer cancel()
	for _, j := range s.all() {
		j.stop(halted())
	}
	for _, j := range s.all() {
		_, err := j.await(ctx, func(n news) bool { return n.result != nil })
		warn(err)
	}
}

// StopHeld stops the commands of a data folder on which no server runs. The next server records their ends.
func StopHeld(data string) (err error) {
	entries, _ := os.ReadDir(foldersIn(data)) // missing until the first command
	for _, entry := range entries {
		conn, failure := holder.Attach(filepath.Join(foldersIn(data), entry.Name()), 0)
		if failure == nil {
			conn.Stop()
			for batch := (holder.Batch{}); batch.Exit == nil && failure == nil; {
				batch, failure = conn.Next()
			}
			conn.Close()
		}
		err = errors.Join(err, failure)
	}
	return err
}

func foldersIn(data string) string { return filepath.Join(data, "commands") }

func (s *Service) job(id string) *job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.jobs[id]
}

func (s *Service) all() []*job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.jobs))
}

func (s *Service) forget(j *job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.jobs, j.ID)
}

// Running has an entry for each command that runs, with the processes that it has started. It never blocks.
func (s *Service) Running() (running []session.Running) {
	for _, j := range s.all() {
		if n, _ := j.latest(); n.result == nil {
			running = append(running, session.Running{Session: j.session, Family: n.family})
		}
	}
	return running
}

// AnyIn reports whether a command runs in a session.
func (s *Service) AnyIn(sessionID string) bool {
	return slices.ContainsFunc(s.Running(), func(r session.Running) bool { return r.Session.ID == sessionID })
}

// Get returns a command as it is stored.
func (s *Service) Get(ctx context.Context, sessionID, id string) (c ShellCommand, err error) {
	if _, err := s.config.Sessions.Get(ctx, sessionID); err != nil {
		return c, err
	}
	found, err := s.config.Store.Setting(ctx, sessionID, commandKey+id, &c)
	if err == nil && !found {
		err = agents.Problemf(agents.CodeNotFound, "This session has no such command.").
			WithRemedy("A restore may have taken it away. Run it again.")
	}
	return c, err
}

// List returns a session's running commands, oldest first.
func (s *Service) List(ctx context.Context, sessionID string) ([]ShellCommand, error) {
	running := []ShellCommand{}
	for _, j := range s.all() {
		if n, _ := j.latest(); j.session.ID == sessionID && n.result == nil {
			running = append(running, j.ShellCommand)
		}
	}
	slices.SortFunc(running, func(a, b ShellCommand) int { return a.Started.Compare(b.Started) })
	_, err := s.config.Sessions.Get(ctx, sessionID)
	return running, err
}

func warn(err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		slog.Warn("keeping track of a command failed", "err", err)
	}
}
