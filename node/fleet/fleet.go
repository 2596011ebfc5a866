// Package fleet finds the other perch machines on the tailnet, and decides which of them are trusted. Each
// machine keeps its own list, and the app talks to each directly.
package fleet

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"perch/node/status"
	"perch/store"
)

// LocalID stands for the node id of a machine that has never joined a tailnet.
const LocalID = "local"

const (
	settingKey = "fleet"
	// saveSeenEvery is how stale the stored last-seen times may be.
	saveSeenEvery = 10 * time.Minute
)

// Tailnet is what the fleet needs of this machine's node.
type Tailnet interface {
	Status() (status.Tailnet, <-chan struct{})
	View(context.Context) (status.View, error)
	WatchView(ctx context.Context, changed func())
}

// Config is what a Fleet works with.
type Config struct {
	Store   *store.Store
	Tailnet Tailnet
	// Greet asks a peer for its hello. See Greeter.
	Greet func(ctx context.Context, scheme string, peer status.Peer) (Hello, error)
	// Dial connects to a device of the tailnet.
	Dial func(context.Context, netip.AddrPort) (net.Conn, error)
	// Name and LocalURL describe this machine while it is off the tailnet.
	Name, LocalURL, Version string
	// Changed is called when Members has changed in more than a last-seen time. It must not block.
	Changed func()
	// Data is the data folder, whose disk the vitals measure.
	Data string
}

// Fleet is this machine's list of machines.
type Fleet struct {
	config    Config
	transport http.RoundTripper
	origins   atomic.Pointer[map[string]bool]
	next      atomic.Pointer[chan struct{}]
	stale     chan struct{} // the view has changed
	wake      chan struct{} // a probe may be due

	// settling orders saves, and guards written and writtenAt.
	settling  sync.Mutex
	written   []Member
	writtenAt time.Time

	mu      sync.Mutex
	saved   saved
	view    status.View // without its peers
	viewed  bool        // whether a view has been read since the start
	targets map[string]*target
}

// saved is what outlasts a restart.
type saved struct {
	Self     string             `json:"self"`
	Machines map[string]*record `json:"machines"`
}

// Open loads the list. It trusts no origin until Run has read the tailnet, since a name may have passed to another
// device.
func Open(ctx context.Context, config Config) (*Fleet, error) {
	f := &Fleet{
		config: config, stale: make(chan struct{}, 1), wake: make(chan struct{}, 1), targets: map[string]*target{},
	}
	f.origins.Store(&map[string]bool{})
	f.transport = f.newTransport()
	f.next.Store(new(make(chan struct{})))
	f.saved = saved{Self: LocalID, Machines: map[string]*record{}}
	_, err := config.Store.Setting(ctx, "", settingKey, &f.saved)
	return f, err
}

// Trusts reports whether pages from an origin act with the owner's power.
func (f *Fleet) Trusts(origin string) bool { return (*f.origins.Load())[origin] }

// NextChange is closed when Config.Changed is next called.
func (f *Fleet) NextChange() <-chan struct{} { return *f.next.Load() }

// SelfID is this machine's stable node id, remembered while the tailnet is down, or LocalID.
func (f *Fleet) SelfID() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.saved.Self
}

// Members lists this machine, and then the others by name.
func (f *Fleet) Members() []Member {
	tailnet, _ := f.config.Tailnet.Status()
	f.mu.Lock()
	defer f.mu.Unlock()
	list := []Member{{
		ID: f.saved.Self, Name: cmp.Or(shortName(tailnet.DNSName), f.config.Name),
		URL: cmp.Or(tailnet.URL, f.config.LocalURL), Self: true, Trust: TrustAutomatic, Online: true,
		LastSeen: time.Now().UTC(), OS: f.view.Self.OS, Version: f.config.Version, KeyExpiry: tailnet.KeyExpiry,
	}}
	for id, m := range f.saved.Machines {
		if m.listed() {
			list = append(list, m.member(id, f.targets[id].answering()))
		}
	}
	slices.SortFunc(list[1:], func(a, b Member) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return list
}

// change runs edit under the lock, brings the trusted origins in line, and stores and announces what has changed.
func (f *Fleet) change(ctx context.Context, edit func() error) error {
	f.settling.Lock()
	defer f.settling.Unlock()
	f.mu.Lock()
	err := edit()
	origins := map[string]bool{}
	snapshot := saved{Self: f.saved.Self, Machines: make(map[string]*record, len(f.saved.Machines))}
	for id, m := range f.saved.Machines {
		snapshot.Machines[id] = new(*m)
		if f.viewed && m.trusted() {
			origins[m.URL] = true
		}
	}
	f.origins.Store(&origins)
	f.mu.Unlock()
	if err != nil {
		return err
	}

	list := f.Members()
	for i := range list {
		list[i].LastSeen = time.Time{}
	}
	changed := !reflect.DeepEqual(list, f.written)
	if changed {
		f.config.Changed()
		close(*f.next.Swap(new(make(chan struct{}))))
	} else if len(list) == 1 || time.Since(f.writtenAt) < saveSeenEvery {
		return nil
	}
	if err := f.config.Store.SetSetting(ctx, "", settingKey, snapshot); err != nil {
		return err
	}
	f.written, f.writtenAt = list, time.Now()
	return nil
}

// note is change for what discovery has learned. A failed save is made good by the next one.
func (f *Fleet) note(ctx context.Context, edit func()) {
	if err := f.change(ctx, func() error { edit(); return nil }); err != nil && ctx.Err() == nil {
		slog.Warn("the list of machines could not be saved", "err", err)
	}
}

// signal leaves at most one wake-up in a channel of capacity one.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
