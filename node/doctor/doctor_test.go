package doctor

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"perch/agents"
	"perch/agents/health"
	"perch/agents/installed"
	"perch/node/status"
	"perch/store"
)

func summary(findings []health.Finding) string {
	var parts []string
	for _, f := range findings {
		parts = append(parts, f.Subject+":"+string(f.Level))
	}
	return strings.Join(parts, " ")
}

func TestAHungCheckHidesNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		hung := health.One("Hung", func(context.Context) health.Finding { <-release; return health.OK("late") })
		quick := health.One("Quick", func(context.Context) health.Finding { return health.OK("fine") })
		if c := examine(t.Context(), append(hung, quick...)); c.Healthy ||
			summary(c.Findings) != "Hung:failure Quick:ok" {
			t.Errorf("%+v", c)
		}
	})
}

func TestTailnetFindings(t *testing.T) {
	with := func(state string, certified bool, codes ...string) (s status.Tailnet) {
		s.State = state
		if certified {
			s.CertificateExpiry = new(time.Now())
		}
		for _, code := range codes {
			s.Problems = append(s.Problems, status.TailnetProblem{Code: code})
		}
		return s
	}
	for want, s := range map[string]status.Tailnet{
		"Tailnet:info":       with(status.Off, false),
		"Tailnet:warning":    with(status.Starting, false),
		"Tailnet:failure":    with(status.NeedsApproval, false, "approval_pending"),
		"Key expiry:failure": with(status.NeedsLogin, false, "key_expired"),
		"Tailnet:ok Owner:ok Certificate:ok Key expiry:ok": with(status.Running, true),
		"Tailnet:ok Owner:failure Certificate:failure Key expiry:ok": with(status.Running, false, "no_owner",
			"certificate_failed"),
		"Tailnet:failure Owner:ok Certificate:warning Key expiry:warning": with(status.Running, true,
			"certificate_failed", "key_expiring", "control_unreachable"),
	} {
		if got := summary(Tailnet(s)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAgentFindings(t *testing.T) {
	missing := installed.Installation{Title: "Missing", Problem: &agents.Problem{}}
	ready := installed.Installation{Title: "Ready", Path: "/bin/a", Version: "1", SignedIn: new(true)}
	signedOut := installed.Installation{
		Title: "Out", Path: "/bin/b", Version: "1", SignedIn: new(false), Problem: &agents.Problem{},
	}
	for want, installations := range map[string][]installed.Installation{
		"Ready:ok Missing:info": {ready, missing},
		"Ready:ok Out:failure":  {ready, signedOut},
		"Missing:info :failure": {missing},
	} {
		if got := summary(Agents(installations)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRoomOnDisk(t *testing.T) {
	for free, want := range map[uint64]health.Level{
		0: health.LevelFailure, 500 << 20: health.LevelWarning, 2 << 30: health.LevelOK,
	} {
		if got := judgeRoom(free, "/data"); got.Level != want {
			t.Errorf("with %d bytes free: %+v", free, got)
		}
	}
}

func TestADamagedPageIsFound(t *testing.T) {
	path := filepath.Join(t.TempDir(), "perch.db")
	examine := func(before string) health.Finding {
		s, err := store.Open(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		if err := s.Exec(t.Context(), before); err != nil {
			t.Fatal(err)
		}
		return Database(t.Context(), s)
	}
	if f := examine(`CREATE TABLE filler AS SELECT 'the page to damage' AS text`); f.Level != health.LevelOK {
		t.Fatalf("a sound database: %+v", f)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	const pageSize = 4096
	page := bytes.LastIndex(content, []byte("the page to damage")) / pageSize * pageSize
	clear(content[page : page+pageSize])
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	if f := examine(`SELECT 1`); f.Level != health.LevelFailure || !strings.Contains(f.Remedy, "perch restore") {
		t.Errorf("a damaged database: %+v", f)
	}
}
