// Package contain is Contained mode: it puts a session's agent, and all else that runs in its checkout, into a box.
// docs/contributing/containment.md describes the parts.
package contain

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"

	"perch/agents"
	"perch/agents/account"
	"perch/agents/contain/box"
	"perch/agents/feature"
	"perch/agents/folder"
	"perch/agents/git"
	"perch/agents/health"
	"perch/agents/project"
	"perch/agents/session"
	"perch/agents/snapshot"
	"perch/agents/specs"
	"perch/store"
)

// Config is what a Service needs.
type Config struct {
	Store    *store.Store
	Sessions *session.Manager
	Projects *project.Service
	Accounts *account.Service
	Dir      string // the data folder
	Program  string // perch itself
	Environ  []string
	// Changed announces "containment".
	Changed func()
}

// Service is containment on one machine.
type Service struct {
	Config
	state     string
	test      SelfTest
	deletions *store.Follower
	listener  func() (net.Listener, error)
	listening chan struct{}

	mu      sync.Mutex
	waiting map[[2]string]int // connections, by session and host
}

// CarriedOut says that a commit or a change of the index, made in a box, has reached the checkout's own git folder.
type CarriedOut struct{}

func (*CarriedOut) Kind() string { return "git_carried_out" }

// New starts nothing.
func New(ctx context.Context, config Config) (_ *Service, err error) {
	s := &Service{Config: config, state: filepath.Join(config.Dir, "contained"), waiting: map[[2]string]int{},
		listening: make(chan struct{})}
	s.test = SelfTest{Program: config.Program, Environ: config.Environ}
	s.listener = sync.OnceValues(func() (net.Listener, error) {
		defer close(s.listening)
		return box.Listen(s.state)
	})
	s.deletions, err = config.Store.Follower(ctx, "contain", &agents.SessionDeleted{})
	return s, err
}

// Unavailable says why nothing can be contained on this machine, or is nil.
func (s *Service) Unavailable(ctx context.Context) *agents.Problem { return s.test.Problem(ctx) }

// Feature plugs it into the server. Its hooks must come after those of accounts, and before those of worktrees.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Routes:   []feature.Route{feature.Serve(Describe, s.describe)},
		Events:   []agents.Payload{&CarriedOut{}},
		Work:     []func(context.Context){s.serveWardens, s.followDeletions},
		Sessions: session.Hooks{Spec: s.settle, Gate: s.introduce, Launch: s.wrapAgent, Watch: s.noteBound},
		Checks: health.One("Contained mode", func(ctx context.Context) health.Finding {
			return Finding(s.test.Run(ctx))
		}),
	}
}

// settle keeps a session contained while it plans. Only its owner's choice of another mode lets it out.
func (s *Service) settle(ctx context.Context, draft *specs.Draft) error {
	was := draft.Contained
	if draft.Asked.Mode != nil || draft.New != nil {
		draft.Contained = draft.Mode == agents.ModeContained || was && draft.Mode == agents.ModePlan
	}
	if draft.Contained == was {
		return nil
	}
	if !draft.Contained {
		return nil
	} else if problem := s.Unavailable(ctx); problem != nil {
		return problem
	}
	request := draft.New
	if request != nil && request.Worktree == nil && !request.InPlace && takesWorktree(ctx, draft.Dir) {
		request.Worktree = &agents.NewWorktree{}
	}
	if request != nil && request.Worktree != nil {
		return nil
	}
	return s.checkFolder(topOf(draft.Dir))
}

// takesWorktree reports whether a folder is in a main checkout, on a branch that has a commit.
func takesWorktree(ctx context.Context, dir string) bool {
	checkout := folder.Checkout(dir)
	return checkout.Branch != "" && checkout.Repository == folder.CheckoutTop(dir) &&
		git.At(ctx, checkout.Repository).Tip(checkout.Branch) != ""
}

// CheckStart says why a contained session could not be started in a folder.
func (s *Service) CheckStart(ctx context.Context, dir string) error {
	if takesWorktree(ctx, dir) {
		return nil
	}
	return s.checkFolder(topOf(dir))
}

func (s *Service) driver(agent string) (agents.Containable, error) {
	driver, err := s.Sessions.Agents.Driver(agent)
	if containable, ok := driver.(agents.Containable); ok || err != nil {
		return containable, err
	}
	return nil, agents.Problemf(agents.CodeUnsupported, "perch does not know what %s needs in order to be contained.",
		driver.Info().Title).WithRemedy("Choose another mode or agent.")
}

const introduction = "You are running in a sandbox, and need no approvals. You can write to this checkout, " +
	"~/.cache and /tmp, and can commit on the current branch. Stay on that branch; " +
	"the owner pushes. The rest of the home folder is hidden. The network is behind a proxy: package " +
	"registries are open, and any other host waits for the owner's answer. A 403 from the proxy means that the " +
	"owner or the sandbox refused the host: say so, and do not look for a way round."

func (s *Service) introduce(ctx context.Context, state agents.Session) error {
	var told bool
	if _, err := s.Store.Setting(ctx, state.ID, toldKey+state.Spec.Agent, &told); err != nil ||
		told == state.Spec.IsContained() {
		return err
	}
	note := introduction
	if told {
		note = "You are no longer running in a sandbox."
	}
	if _, err := s.Sessions.Tell(ctx, agents.Caller{}, state.ID, note, nil); err != nil {
		return err
	}
	return s.Store.SetSetting(ctx, state.ID, toldKey+state.Spec.Agent, !told)
}

// Settings of a session.
const (
	toldKey    = "contain:told:" // and an agent
	foldersKey = "contain:folders"
)

// Doors lead to the boxes that are running.
func (s *Service) Doors() []box.Door { return box.Doors(s.state) }

// Forget deletes what was kept for a checkout that is gone.
func (s *Service) Forget(top string) error { return os.RemoveAll(s.mirrorDir(snapshot.Resolved(top))) }

func (s *Service) followDeletions(ctx context.Context) {
	s.deletions.Run(ctx, func(events []store.Event) (func(*store.Tx) error, error) {
		places, err := s.Accounts.Places(ctx)
		for _, e := range events {
			payload, _ := agents.Event(e).Payload()
			if gone, ok := payload.(*agents.SessionDeleted); ok && gone.ID != "" {
				failure := os.RemoveAll(box.SessionDir(s.state, gone.ID))
				for _, place := range places {
					failure = errors.Join(failure, os.RemoveAll(filepath.Join(place.Home.Dir, standIns, gone.ID)))
				}
				if failure != nil {
					slog.Warn("a deleted session's contained files stay", "err", failure)
				}
			}
		}
		return nil, err
	})
}
