// Package standby keeps another machine supplied with copies of this one's recent sessions, and learns when that has
// taken one over. Package copies is the other end.
package standby

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/project"
	"perch/agents/session"
	"perch/agents/snapshot"
	"perch/agents/travel"
	"perch/node/fleet"
	"perch/node/standby/copies"
	"perch/store"
)

const settingKey = "standby"

// Config is what a Service needs.
type Config struct {
	Store    *store.Store
	Sessions *session.Manager
	Travel   *travel.Service
	Fleet    *fleet.Fleet
	Dir      string // the data folder
	// Changed announces "standby".
	Changed func()
}

// Service is one machine's standby.
type Service struct {
	Config
	deletions *store.Follower
	locks     folder.Locks
	// poke asks for a review, nudged for a round, and chosen tells watch that there is a standby.
	poke, nudged, chosen chan struct{}
	silent               atomic.Bool // the standby did not answer when it was last asked
	sent                 atomic.Int64
	reviewed             int // the renewals that run has acted on

	mu     sync.Mutex
	saved  saved
	copies map[string]Freshness // by session
	stale  map[string]time.Time // sessions with news, and since when
	// sending is the session whose news are on their way.
	sending      string
	sendingSince time.Time
	// asked is when the standby was last asked about takeovers, and awake the wakeDeadline.
	asked, awake time.Time
	refused      bool  // the standby says that it is none
	budget       int64 // the standby's, as last heard
	// renewals counts the owner's choices and the rises of the budget. After each, what did not fit is tried again.
	renewals int
	abort    context.CancelFunc // of the round that is under way
}

// saved outlasts a restart.
type saved struct {
	Machine  *agents.Node `json:"machine,omitempty"`
	LeaveOut []string     `json:"leave_out,omitempty"`
	// Ending are earlier standbys, and Deleted sessions, whose copies have yet to be deleted.
	Ending  []string `json:"ending,omitempty"`
	Deleted []string `json:"deleted,omitempty"`
	// Told is the code of the problem that has had its notification.
	Told string `json:"told,omitempty"`
}

// New sends nothing.
func New(ctx context.Context, config Config) (_ *Service, err error) {
	s := &Service{Config: config, stale: map[string]time.Time{}, abort: func() {}}
	s.poke, s.nudged, s.chosen = make(chan struct{}, 1), make(chan struct{}, 1), make(chan struct{}, 1)
	if _, err = config.Store.Setting(ctx, "", settingKey, &s.saved); err == nil {
		s.deletions, err = config.Store.Follower(ctx, "standby", &agents.SessionDeleted{})
	}
	s.copies = s.readFreshness()
	return s, err
}

// wake has all that waits tried again at once.
func (s *Service) wake() { signal(s.poke) }

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (s *Service) current() saved {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.saved
}

// change stores a change of the settings, with an event of the machine if it returns one.
func (s *Service) change(ctx context.Context, edit func(*saved) agents.Payload) error {
	release, err := s.locks.Take(ctx, settingKey)
	if err != nil {
		return err
	}
	defer release()
	next := s.current()
	next.Ending, next.Deleted = slices.Clone(next.Ending), slices.Clone(next.Deleted)
	event := edit(&next)
	if err := s.Store.Write(ctx, func(tx *store.Tx) error {
		if err := tx.SetSetting("", settingKey, next); err != nil || event == nil {
			return err
		}
		return tx.Announce(event)
	}); err != nil {
		return err
	}
	s.mu.Lock()
	s.saved = next
	s.mu.Unlock()
	s.Changed()
	return nil
}

// StandbyChoice names the standby. That must have granted this machine a place.
type StandbyChoice struct {
	Machine  string   `json:"machine" maxLength:"300" doc:"Its id or name."`
	LeaveOut []string `json:"leave_out,omitempty" maxItems:"200" doc:"Projects whose sessions are not copied, by their folders."`
}

func (s *Service) choose(ctx context.Context, choice StandbyChoice) error {
	member, err := s.Fleet.Find(choice.Machine)
	if err != nil {
		return err
	}
	var leaveOut []string
	for _, typed := range choice.LeaveOut {
		dir, err := folder.Existing(typed)
		if slices.Contains(s.current().LeaveOut, typed) {
			dir = typed
		} else if err != nil {
			return err
		}
		leaveOut = append(leaveOut, project.FolderOf(
			agents.Session{Spec: agents.Spec{Dir: dir}, Checkout: folder.Checkout(dir)}))
	}
	if err := copies.GetInventory.Call(ctx, s.Fleet.Client(member.ID), struct{}{}, nil); err != nil {
		return agents.Problemf(copies.CodeNotStandby, "%s does not take this machine's copies: %v", member.Name, err).
			WithRemedy("Choose it in the app, or with `perch standby`, as an owner of both.")
	}
	return s.replace(ctx, new(member.Node()), leaveOut)
}

// replace ends the standby if to is nil.
func (s *Service) replace(ctx context.Context, to *agents.Node, leaveOut []string) error {
	defer s.wake()
	defer signal(s.chosen)
	err := s.change(ctx, func(next *saved) agents.Payload {
		if was := next.Machine; was != nil && (to == nil || to.ID != was.ID) {
			next.Ending, next.Deleted = append(next.Ending, was.ID), nil
		}
		next.Ending = slices.DeleteFunc(next.Ending, func(id string) bool { return to != nil && id == to.ID })
		next.Machine, next.LeaveOut, next.Told = to, leaveOut, ""
		return nil
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.abort()
	s.refused, s.renewals = false, s.renewals+1
	return err
}

// leftOut reports whether a session's project is one that is not copied.
func (v saved) leftOut(state agents.Session) bool {
	// A bundle holds the whole repository, and a plain folder with all that lies in it.
	own := []string{project.FolderOf(state), snapshot.Resolved(cmp.Or(state.Repository, state.Spec.Dir))}
	return len(v.LeaveOut) > 0 && folder.Overlap(own, v.LeaveOut)
}
