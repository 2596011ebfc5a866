package ship

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"perch/agents"
	"perch/agents/commands"
	"perch/agents/evidence"
	"perch/agents/folder"
	"perch/agents/forge"
	"perch/agents/git"
	"perch/agents/project"
	"perch/agents/session"
	"perch/agents/worktree"
	"perch/store"
)

// Config is what a Service needs.
type Config struct {
	Guard     git.Guard
	Store     *store.Store
	Sessions  *session.Manager
	Projects  *project.Service
	Worktrees *worktree.Service
	Commands  *commands.Service
	Checks    *evidence.Service
	Forges    *forge.Service
	Git       *git.Personal
	// Changed announces that "ship" should be fetched again.
	Changed func()
}

// Service ships the work of every session.
type Service struct {
	Config
	stepping folder.Locks // on a session's id, while a step starts
	asking   folder.Locks // on a session's id, while its forge is asked

	life context.Context
	end  context.CancelFunc
	work sync.WaitGroup

	mu      sync.Mutex
	watched map[string]chan struct{} // by session; a send makes its watcher look soon
}

// New touches nothing.
func New(config Config) *Service {
	s := &Service{Config: config, watched: map[string]chan struct{}{}}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// RecordKey is the setting that holds a session's Record.
const RecordKey = "ship"

// Record is what git alone would not tell of a session's work.
type Record struct {
	// Branch is what the rest is about. Another branch starts afresh.
	Branch string `json:"branch"`
	Stage  string `json:"stage,omitempty"`
	// Work is the last commit that the base was seen to lack.
	Work string `json:"work,omitempty"`
	// Message is proposed for the next commit.
	Message string `json:"message,omitempty"`
	// Left are the untracked files that the last commit was asked to leave out.
	Left []string `json:"left,omitempty"`
	Run  *run     `json:"run,omitempty"`
	// Here is set once the person has chosen to merge on this machine, and Protected once the remote has refused that.
	Here      bool `json:"here,omitempty"`
	Protected bool `json:"protected,omitempty"`

	Pull *PullStatus `json:"pull,omitempty"`
	// Repository is the page of the pull request's.
	Repository string `json:"repository,omitempty"`
	// InPull is the last of its commits that was seen here.
	InPull  string          `json:"in_pull,omitempty"`
	Moved   time.Time       `json:"moved,omitzero"` // when the pull request was first seen at its commit
	Sent    []string        `json:"sent,omitempty"` // comments
	Problem *agents.Problem `json:"problem,omitempty"`
}

// run is stored before its command starts, so that any server can finish it.
type run struct {
	StepRun
	Request StepRequest `json:"request"`
	// Version is that of the worktree which a clean-up was asked for.
	Version string `json:"version,omitempty"`
}

func (r Record) openPull() bool { return r.Pull != nil && r.Pull.State == forge.Open }

func (s *Service) record(ctx context.Context, id string) (r Record, err error) {
	_, err = s.Store.Setting(ctx, id, RecordKey, &r)
	return r, err
}

func (s *Service) update(ctx context.Context, id string, change func(*Record)) (Record, error) {
	defer s.Changed()
	return store.UpdateSetting(ctx, s.Store, id, RecordKey, change)
}

// run takes up the steps and pull requests that an earlier server left.
func (s *Service) run(ctx context.Context) {
	records, err := store.Settings[Record](ctx, s.Store, RecordKey)
	warn(err)
	for _, r := range records {
		if r.Value.Run != nil && !r.Value.Run.Done {
			s.spawn(func() { s.finish(r.Session, *r.Value.Run) })
		}
		if r.Value.openPull() {
			s.watch(r.Session)
		}
	}
	<-ctx.Done()
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.work.Wait()
}

func (s *Service) spawn(work func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() == nil {
		s.work.Go(work)
	}
}

func warn(err error) {
	if err != nil && !errors.Is(err, context.Canceled) && !agents.HasCode(err, agents.CodeNotFound) {
		slog.Warn("keeping track of shipped work failed", "err", err)
	}
}
