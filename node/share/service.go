package share

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"perch/agents"
	"perch/agents/session"
	"perch/store"
)

const (
	defaultSeconds = 24 * 60 * 60
	defaultTurns   = 20
	tendEvery      = 2 * time.Second
)

// Config is what sharing needs.
type Config struct {
	Store    *store.Store
	Sessions *session.Manager
	// Origin is the public address, or says why there is none. Listen opens it.
	Origin func(context.Context) (string, error)
	Listen func() (net.Listener, error)
	// Page serves the guest page's files.
	Page http.Handler
	// Home and Data are the person's and perch's folders, and Accounts lists those that hold agents' logins.
	Home, Data string
	Accounts   func(context.Context) ([]string, error)
	// Programs names what runs in some folders, and may load their files.
	Programs func(ctx context.Context, folders []string) ([]string, error)
	// Changed is called when the owner's view of a link is out of date.
	Changed func()
}

// Service keeps the links, and the door that is open while there are any.
type Service struct {
	Config
	door     *door
	follower *store.Follower

	managing sync.Mutex // held while a link is made or removed
	mu       sync.Mutex
	links    map[string]*link // by session; a dead one stays until its confinement is removed
}

// New reads the stored links.
func New(ctx context.Context, config Config) (*Service, error) {
	s := &Service{Config: config, links: map[string]*link{}}
	s.door = newDoor(s)
	stored, err := store.Settings[record](ctx, s.Store, settingKey)
	if err != nil {
		return nil, err
	}
	for _, setting := range stored {
		s.links[setting.Session] = newLink(setting.Value)
	}
	s.follower, err = s.Store.Follower(ctx, "share", &agents.SessionDeleted{})
	return s, err
}

// Run removes dead links and tends the door until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var following sync.WaitGroup
	defer following.Wait()
	defer s.door.close()
	following.Go(func() { s.follower.Run(ctx, s.endDeleted) })
	for ctx.Err() == nil {
		for _, l := range s.all() {
			if !l.live() {
				if err := s.remove(ctx, l); err != nil && ctx.Err() == nil {
					slog.Warn("a link has ended, but could not be removed; trying again", "session",
						l.Session, "err", err)
				}
			} else if l.Tier == TierWork {
				s.guardEdits(ctx, l)
			}
		}
		_ = s.door.tend(ctx) // Offer reports it.
		select {
		case <-ctx.Done():
		case <-time.After(tendEvery):
		}
	}
}

func (s *Service) endDeleted(events []store.Event) (func(*store.Tx) error, error) {
	for _, e := range events {
		var deleted agents.SessionDeleted
		if e.Kind == deleted.Kind() && json.Unmarshal(e.Data, &deleted) == nil {
			if l := s.of(deleted.ID); l != nil {
				l.end()
			}
		}
	}
	return nil, nil
}

func (s *Service) all() []*link {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.links))
}

func (s *Service) of(sessionID string) *link {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.links[sessionID]
}

// List returns the live links, the first to expire first.
func (s *Service) List() []Share {
	shares := []Share{}
	for _, l := range s.all() {
		if l.live() {
			shares = append(shares, *l.describe())
		}
	}
	slices.SortFunc(shares, func(a, b Share) int { return a.Expires.Compare(b.Expires) })
	return shares
}

// Offer says what can be shared of a session.
func (s *Service) Offer(ctx context.Context, sessionID string) (offer ShareOffer, err error) {
	state, err := s.Sessions.Get(ctx, sessionID)
	if err != nil {
		return offer, err
	}
	if l := s.of(sessionID); l != nil && l.live() {
		offer.Share, offer.Problem = l.describe(), asProblem(s.door.tend(ctx))
	} else if state.Spec.Mode == agents.ModeYolo {
		offer.Problem = errYolo()
	} else {
		_, err = s.Origin(ctx)
		offer.Problem = asProblem(err)
	}
	folders, err := s.confinable(ctx, state.Spec)
	offer.NoPrompting = asProblem(err)
	if err == nil && offer.Share == nil {
		offer.NoEditing = asProblem(s.nothingRuns(ctx, folders))
	}
	return offer, nil
}

// Create makes a session's link, and returns once the public can open it. The token is made from the secret seed,
// so a repeat with the same seed gets the same link, though no token is stored.
func (s *Service) Create(ctx context.Context, seed []byte, sessionID string, request NewShare) (*Share, error) {
	s.managing.Lock()
	defer s.managing.Unlock()
	state, err := s.Sessions.Get(ctx, sessionID)
	if err != nil {
		return nil, err
	}
	old := s.of(sessionID)
	if old != nil && old.live() && old.TokenHash == store.Hash([]byte(tokenOf(seed, old.ID))) {
		return s.showAgain(ctx, old, tokenOf(seed, old.ID))
	}
	if old != nil && old.live() && !request.Replace {
		return nil, agents.Problemf(agents.CodeBusy, "This session has a link already, which perch cannot show again.").
			WithRemedy("Revoke or replace it.")
	}
	if state.Spec.Mode == agents.ModeYolo {
		return nil, errYolo()
	}
	id := rand.Text()
	token := tokenOf(seed, id)
	r := record{terms: terms{ID: id, Session: sessionID, TokenHash: store.Hash([]byte(token)), Seal: rand.Text(),
		Tier: cmp.Or(request.Tier, TierWatch), Details: request.Details,
		Expires: time.Now().Add(time.Duration(cmp.Or(request.Seconds, defaultSeconds)) * time.Second).UTC()}}
	if request.FromNow {
		if err := s.beginNow(ctx, &r.terms); err != nil {
			return nil, err
		}
	}
	confinement := &agents.Confinement{Edit: r.Tier == TierWork, Until: r.Expires}
	if r.Tier != TierWatch {
		r.Turns = cmp.Or(request.Turns, defaultTurns)
		if confinement.Folders, err = s.confinable(ctx, state.Spec); err != nil {
			return nil, err
		}
		r.Folders = confinement.Folders
	}
	if r.Tier == TierWork {
		if err := s.nothingRuns(ctx, r.Folders); err != nil {
			return nil, err
		}
	}
	origin, err := s.Origin(ctx)
	if err != nil {
		return nil, err
	}
	if old != nil {
		old.end()
	}
	if err := s.Sessions.Confine(ctx, sessionID, confinement, func(tx *store.Tx) error {
		return tx.SetSetting(sessionID, settingKey, r)
	}); err != nil {
		return nil, err
	}
	l := newLink(r)
	s.mu.Lock()
	s.links[sessionID] = l
	s.mu.Unlock()
	defer s.Changed()
	if err := s.door.tend(ctx); err != nil {
		l.end()
		return nil, err
	}
	return l.describeWith(origin, token), nil
}

func (s *Service) showAgain(ctx context.Context, l *link, token string) (*Share, error) {
	origin, err := s.Origin(ctx)
	if err != nil {
		return nil, err
	}
	return l.describeWith(origin, token), s.door.tend(ctx)
}

// Revoke ends a session's link, if it has one. Its guests are cut off first, whatever else fails.
func (s *Service) Revoke(ctx context.Context, sessionID string) error {
	l := s.of(sessionID)
	if l == nil {
		return nil
	}
	err := s.remove(ctx, l)
	_ = s.door.tend(ctx) // Only opening can fail.
	return err
}

func (s *Service) remove(ctx context.Context, l *link) error {
	l.end()
	s.managing.Lock()
	defer s.managing.Unlock()
	if s.of(l.Session) != l {
		return nil
	}
	err := s.Sessions.Confine(ctx, l.Session, nil, func(tx *store.Tx) error {
		return tx.DeleteSetting(l.Session, settingKey)
	})
	if err != nil && asProblem(err).Code != agents.CodeNotFound {
		return err
	}
	s.mu.Lock()
	delete(s.links, l.Session)
	s.mu.Unlock()
	s.Changed()
	return nil
}

func errYolo() *agents.Problem {
	return agents.Problemf(agents.CodeBusy, "A session in Yolo mode cannot be shared.").
		WithRemedy("Choose another mode first.")
}

func asProblem(err error) *agents.Problem {
	if p, ok := errors.AsType[*agents.Problem](err); ok || err == nil {
		return p
	}
	return &agents.Problem{Code: agents.CodeUnavailable, Detail: err.Error(), Remedy: "Try again."}
}

// encode is for types that always encode.
func encode(v any) []byte {
	data, _ := json.Marshal(v)
	return data
}
