package fleet

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"perch/node/status"
	"perch/store"
)

// simulation is a tailnet of made-up peers around one real Fleet, on synctest's clock.
type simulation struct {
	*Fleet
	t     *testing.T
	store *store.Store
	path  string
	stop  func()

	mu           sync.Mutex
	self         status.Peer
	peers        []status.Peer
	perches      map[string]bool // by id; any other peer lets a probe time out
	down         bool
	probes       map[string]int
	running, top int // probes at once
	watcher      func()
}

func device(name string, user int64, tags ...string) status.Peer {
	return status.Peer{
		ID: "id-" + name, DNSName: name + ".tailnet.test", OS: "linux", User: user, Tags: tags, Online: true,
	}
}

func simulate(t *testing.T, self status.Peer) *simulation {
	path := filepath.Join(t.TempDir(), "db")
	db, err := store.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	s := &simulation{t: t, store: db, path: path, self: self, perches: map[string]bool{}, probes: map[string]int{}}
	s.start()
	t.Cleanup(func() { s.stop(); s.store.Close() })
	return s
}

// restore puts the database through a restore of itself.
func (s *simulation) restore() {
	_, err := store.StageRestore(s.t.Context(), s.path, s.path)
	if err := errors.Join(err, s.store.Close()); err != nil {
		s.t.Fatal(err)
	}
	if s.store, err = store.Open(s.t.Context(), s.path); err != nil {
		s.t.Fatal(err)
	}
}

func (s *simulation) start() {
	var err error
	if s.Fleet, err = Open(s.t.Context(),
		Config{Store: s.store, Tailnet: s, Greet: s.answer, Changed: func() {}}); err != nil {
		s.t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { s.Run(ctx) })
	s.stop = func() { cancel(); running.Wait() }
	synctest.Wait()
}

func (s *simulation) Status() (status.Tailnet, <-chan struct{}) {
	return status.Tailnet{DNSName: s.self.DNSName, URL: "https://" + s.self.DNSName}, nil
}

func (s *simulation) View(context.Context) (status.View, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.down {
		return status.View{}, errors.New("the backend does not answer")
	}
	return status.View{Self: s.self, Peers: slices.Clone(s.peers), Scheme: "https", MagicDNS: true}, nil
}

func (s *simulation) WatchView(_ context.Context, changed func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watcher = changed
}

func (s *simulation) answer(ctx context.Context, _ string, peer status.Peer) (Hello, error) {
	s.mu.Lock()
	s.probes[peer.ID]++
	s.running++
	s.top = max(s.top, s.running)
	perch := s.perches[peer.ID]
	s.mu.Unlock()
	if !perch {
		<-ctx.Done()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running--
	return Hello{product, peer.ID, "1.0"}, ctx.Err()
}

// edit changes the tailnet, and gives the fleet ten seconds.
func (s *simulation) edit(change func()) {
	s.mu.Lock()
	change()
	s.watcher()
	s.mu.Unlock()
	time.Sleep(10 * time.Second)
	synctest.Wait()
}

func (s *simulation) addPerches(peers ...status.Peer) {
	s.edit(func() {
		for _, peer := range peers {
			s.peers, s.perches[peer.ID] = append(s.peers, peer), true
		}
	})
}

// want checks the other machines, each as "name trust on|off", and that exactly the trusted ones' origins are.
func (s *simulation) want(when string, entries ...string) {
	s.t.Helper()
	var got []string
	trusted := 0
	for _, m := range s.Members()[1:] {
		got = append(got, fmt.Sprintf("%s %s %s", m.Name, m.Trust, map[bool]string{true: "on", false: "off"}[m.Online]))
		if s.Trusts(m.URL) != (m.Trust == TrustAutomatic || m.Trust == TrustConfirmed) {
			s.t.Errorf("%s: %s is %s, but Trusts says %v", when, m.URL, m.Trust, s.Trusts(m.URL))
		} else if s.Trusts(m.URL) {
			trusted++
		}
	}
	if !slices.Equal(got, entries) || len(*s.origins.Load()) != trusted {
		s.t.Errorf("%s: got [%s] and the origins %v, want [%s]", when, strings.Join(got, ", "), *s.origins.Load(),
			strings.Join(entries, ", "))
	}
}
