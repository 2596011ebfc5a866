package host

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"perch/agents"
	"perch/agents/session"
	"perch/store"
)

const (
	settingsKey = "host"
	lookEvery   = 5 * time.Second
	// rest keeps a busy log from causing a look at every commit.
	rest = time.Second
	// sleptAfter is a gap between two looks that only a sleep explains.
	sleptAfter = 45 * time.Second
	// answerWithin is how long an open ask keeps the machine awake, so that the phone can reach it.
	answerWithin = 15 * time.Minute
)

// Config is what a Keeper works with.
type Config struct {
	Store    *store.Store
	Sessions *session.Manager
	System   System
	// Marker is a file that says that perch has changed a lasting system setting. It outlasts a restore.
	Marker string
	// Looping reports whether a loop has work ahead, which it may have with no turn running.
	Looping  func(context.Context) bool
	EndLoops func(ctx context.Context, why string) error
	Now      func() time.Time
	// Changed is called when what State gives has changed.
	Changed func()
}

// saved is all that outlasts a restart.
type saved struct {
	HostSettings
	AwakeFor time.Duration `json:"awake_for"` // without a break, and not counting sleep
	Trip     *GuardTrip    `json:"trip,omitempty"`
	// How far the guard has gone in this trip.
	Stopped    bool `json:"stopped,omitempty"`
	Warned     bool `json:"warned,omitempty"`
	PoweredOff bool `json:"powered_off,omitempty"`
}

// Keeper keeps the machine awake while it should be, and stops its work when it is too hot.
type Keeper struct {
	config  Config
	shown   atomic.Pointer[Host]
	refused sync.Map // the ids of the sessions that the gate has paused

	mu           sync.Mutex
	saved        saved
	awake, lid   hold
	heat         *Heat
	streaks      streaks
	looked       time.Time
	powerProblem *agents.Problem
	closed       bool
}

// NewKeeper changes nothing about the machine until Run.
func NewKeeper(ctx context.Context, config Config) (*Keeper, error) {
	k := &Keeper{config: config, saved: saved{HostSettings: defaultSettings()}}
	k.awake.take = config.System.holdAwake
	k.lid.take = func(ctx context.Context) (*wakeLock, error) { return config.System.holdLid(ctx, config.Marker) }
	k.lid.wakeLock = config.System.markedLid(config.Marker)
	_, err := config.Store.Setting(ctx, "", settingsKey, &k.saved)
	k.show()
	return k, err
}

// Run looks after the machine until ctx ends, and then lets go of it.
func (k *Keeper) Run(ctx context.Context) {
	k.letGo(ctx, false) // of what an earlier server left
	defer k.letGo(ctx, true)
	for ctx.Err() == nil {
		appended := k.config.Store.Appended()
		if err := k.look(ctx, nil); err != nil && ctx.Err() == nil {
			slog.Warn("looking after the machine failed; trying again", "err", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(rest):
		}
		select {
		case <-ctx.Done():
		case <-appended:
		case <-time.After(lookEvery - rest):
		}
	}
}

func (k *Keeper) letGo(ctx context.Context, forGood bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.closed = forGood
	for _, h := range []*hold{&k.lid, &k.awake} {
		h.retryAt = time.Time{}
		h.set(ctx, false, k.config.Now())
		if h.wakeLock != nil {
			slog.Error("the machine may still be kept from sleeping", "err", h.err)
		}
	}
}

// look makes a change, if there is one, and then does what the state of the machine calls for.
func (k *Keeper) look(ctx context.Context, change func() error) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.closed {
		return &agents.Problem{
			Code: agents.CodeUnavailable, Detail: "perch is stopping.", Remedy: "Try again in a moment.",
		}
	}
	if change != nil {
		if err := change(); err != nil {
			return err
		}
	}
	defer k.show()
	now := k.config.Now().UTC() // The monotonic clock would hide a sleep.
	passed := now.Sub(k.looked)
	k.looked = now
	if passed < 0 || passed > sleptAfter {
		passed, k.streaks = 0, streaks{}
	}
	if k.saved.Guard || change != nil {
		k.heat = k.config.System.heat(ctx)
	}
	sessions, err := k.config.Sessions.Prominent(ctx)
	active := k.saved.Awake == awakeAlways || k.config.Looping(ctx) ||
		slices.ContainsFunc(sessions, func(s agents.Session) bool {
			return s.Status == agents.StatusWorking ||
				s.Status == agents.StatusAsking && now.Sub(s.Active) < answerWithin
		})
	err = errors.Join(err, k.countAwake(ctx, active, passed), k.watch(ctx, now))
	if k.saved.Trip == nil {
		k.liftPauses(ctx, sessions)
	}
	wanted := active && k.saved.Awake != awakeOff && k.saved.Trip == nil
	k.awake.set(ctx, wanted, now)
	k.lid.set(ctx, wanted && k.saved.LidShut, now)
	return err
}

// countAwake stores the count once a minute, so that restarts do not defeat the cap.
func (k *Keeper) countAwake(ctx context.Context, active bool, passed time.Duration) error {
	before := k.saved.AwakeFor
	k.saved.AwakeFor += passed
	if !active || !k.saved.Guard || k.saved.MaxAwakeSeconds == 0 || k.saved.Trip != nil {
		k.saved.AwakeFor = 0
	}
	if before/time.Minute == k.saved.AwakeFor/time.Minute {
		return nil
	}
	return k.save(ctx, k.saved, nil)
}

func (k *Keeper) show() {
	host := &Host{
		HostSettings: k.saved.HostSettings, Held: k.awake.wakeLock != nil,
		LidHeld: k.lid.wakeLock != nil, Trip: k.saved.Trip,
		Problems: k.problems(),
	}
	if before := k.shown.Swap(host); before != nil && !reflect.DeepEqual(before, host) {
		k.config.Changed()
	}
}
