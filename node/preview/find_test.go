package preview

import (
	"context"
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"perch/store"
)

func TestNamesAndExclusions(t *testing.T) {
	names := agentNames{"opencode", "codex"}
	for _, c := range []struct {
		command, name string
		excluded      bool
	}{
		{"node|/app/node_modules/vite/bin/vite.js|--port|3000", "vite", false},
		{"/usr/bin/python3.13|-m|http.server", "http.server", false},
		{"node|-e|listen('secret')", "node", false},
		{"next-server (v15.1.0)", "next-server (v15.1.0)", false},
		{"./perchance|--token|secret", "perchance", false},
		{"/usr/local/bin/perch|serve", "perch", true},
		{"perch-nightly|serve", "perch-nightly", true},
		{"/tmp/go-build1/b001/api.test", "api.test", true},
		{"target/debug/deps/api-5f3a", "api-5f3a", true},
		{"python|-m|pytest", "pytest", true},
		{"/opt/bin/.opencode|acp", ".opencode", true},
		{"node|/usr/lib/codex/bin/codex.js", "codex", true},
	} {
		if argv := strings.Split(c.command, "|"); nameOf(argv) != c.name || names.neverPreviewed(argv) != c.excluded {
			t.Errorf("%s is named %q, excluded %v", c.command, nameOf(argv), names.neverPreviewed(argv))
		}
	}
}

func TestHomeAndTheFoldersAboveItClaimNothing(t *testing.T) {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	home, app, link := filepath.Join(root, "me"), filepath.Join(root, "me", "app"), filepath.Join(root, "link")
	if err := errors.Join(os.MkdirAll(app, 0o700), os.Symlink(home, link)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", link)
	sessions := []watched{{id: "app", folders: projectFolders([]string{link + "/app"})},
		{id: "wide", folders: projectFolders([]string{"/", root, home, link})}}
	for dir, want := range map[string][]string{
		app: {"app"}, app + "/web": {"app"}, app + "2": nil, home: nil, "": nil,
	} {
		if got := ownersOf(program{dir: dir}, sessions); !slices.Equal(got, want) {
			t.Errorf("a process in %q belongs to %q", dir, got)
		}
	}
}

func TestAnotherProcessOnThePortIsNeverTheTarget(t *testing.T) {
	at := netip.MustParseAddrPort
	for _, c := range []struct {
		own, target, other string
		want               bool
	}{
		{"0.0.0.0:3000", "127.0.0.1:3000", "127.0.0.1:3000", true},
		{"[::]:3000", "127.0.0.1:3000", "0.0.0.0:3000", true},
		{"[::]:3000", "[::1]:3000", "127.0.0.1:3000", false},
		{"127.0.0.1:3000", "127.0.0.1:3000", "0.0.0.0:3000", false},
		{"0.0.0.0:3000", "127.0.0.1:3000", "0.0.0.0:3000", false}, // workers that share a port
	} {
		s := &server{socket: socket{address: at(c.own), pid: 1}, target: at(c.target)}
		if shadowed(s, []socket{s.socket, {address: at(c.other), pid: 2}}) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestReservedAndTakenPortsAreReplaced(t *testing.T) {
	s := &Service{choices: map[place]*choice{{"a", 3000}: {TailnetPort: 3000}, {"a", 80}: {TailnetPort: 20000}}}
	for port, want := range map[int]int{5173: 5173, 80: 20001, 443: 20001, 8443: 20001, 3000: 20001} {
		if got := s.freePort(port); got != want {
			t.Errorf("port %d is published on %d", port, got)
		}
	}
}

func TestCannotLookDiffersFromNothingAndRestLooksAtNothing(t *testing.T) {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "perch.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	s, err := Open(t.Context(), nil,
		Config{GuestEdits: func(context.Context, string) bool { return false }, Store: db, Changed: func() {}})
	if err != nil {
		t.Fatal(err)
	}
	looks, failure := 0, error(nil)
	s.stale, s.finder.sockets = make(chan struct{}), func(context.Context) ([]socket, error) {
		looks++
		return nil, failure
	}
	s.refresh(t.Context())
	if looks != 0 {
		t.Error("it looked while no agent ran")
	}
	s.watched = []watched{{id: "a", running: true}}
	s.refresh(t.Context())
	if looks != 1 || s.listOf("a").Problem != nil {
		t.Errorf("after %d looks at an empty table: %+v", looks, s.listOf("a"))
	}
	failure = os.ErrPermission
	s.refresh(t.Context())
	if s.listOf("a").Problem == nil || s.listOf("a").Problem.Code != "cannot_look" {
		t.Errorf("with no table: %+v", s.listOf("a"))
	}

	failure = nil
	s.choices[place{"a", 3000}] = &choice{place: place{"a", 3000}, State: Published}
	s.blocked = func(context.Context, string) bool { return true }
	s.refresh(t.Context())
	if len(s.choices) > 0 {
		t.Error("a preview outlived a guest's right to edit")
	}
}

const (
	procTable = `  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode
   0: 0100007F:1435 00000000:0000 0A 00000000:00000000 00:00000000 00000000  1000        0 501 1
   1: 0100007F:1435 0100007F:9C40 01 00000000:00000000 00:00000000 00000000  1000        0 502 1
   0: 00000000000000000000000001000000:0BB8 00000000000000000000000000000000:0000 0A 0:0 0:0 0 0 0 503 1
   1: 0000000000000000FFFF00000100007F:0050 00000000000000000000000000000000:0000 0A 0:0 0:0 0 0 0 504 1
`
	lsofOutput = "p41\nf20\ntIPv6\nn*:3000\nf21\ntIPv4\nn*:3001\np42\nf7\ntIPv6\nn[::1]:5173\n"
)

func TestSocketTables(t *testing.T) {
	at := netip.MustParseAddrPort
	rows := []procRow{
		{at("127.0.0.1:5173"), "1000", "501"}, {at("[::1]:3000"), "0", "503"}, {at("127.0.0.1:80"), "0", "504"},
	}
	if got := parseProcTable(procTable); !slices.Equal(got, rows) {
		t.Errorf("/proc: %v", got)
	}
	sockets := []socket{{address: at("[::]:3000"), pid: 41}, {address: at("0.0.0.0:3001"), pid: 41}, {
		address: at("[::1]:5173"), pid: 42,
	}}
	if got := parseLsof(lsofOutput); !slices.Equal(got, sockets) {
		t.Errorf("lsof: %v", got)
	}
}

func FuzzSocketTables(f *testing.F) {
	f.Add(procTable)
	f.Add(lsofOutput)
	f.Fuzz(func(t *testing.T, text string) {
		if slices.ContainsFunc(parseProcTable(text), func(r procRow) bool { return !r.address.IsValid() }) ||
			slices.ContainsFunc(parseLsof(text), func(s socket) bool { return !s.address.IsValid() || s.pid <= 0 }) {
			t.Error("a socket has no address or no process")
		}
	})
}
