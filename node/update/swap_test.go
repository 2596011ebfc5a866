package update

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"perch/store"
)

const passes = `: > "$PERCH_TRIAL_VERDICT"`

// newSwap has a database with one setting, and a staged script that gets the database's path as $1.
func newSwap(t *testing.T, script string) Swap {
	dir := t.TempDir()
	s := Swap{Program: filepath.Join(dir, "perch"), Staged: filepath.Join(dir,
		"staged"), Database: filepath.Join(dir, "data", "perch.db")}
	s.Trial = Trial{Args: []string{s.Database}, Env: []string{"PATH=/usr/bin:/bin"}, Limit: time.Minute}
	check(t, os.Mkdir(filepath.Dir(s.Database), 0o700))
	check(t, os.WriteFile(s.Program, []byte("old"), 0o700))
	check(t, os.WriteFile(s.Staged, []byte("#!/bin/sh\n"+script), 0o700))
	setting(t, s, "before")
	return s
}

// setting returns the database's setting, having replaced it if there is a new value.
func setting(t *testing.T, s Swap, value string) string {
	t.Helper()
	db, err := store.Open(context.Background(), s.Database)
	check(t, err)
	defer db.Close()
	if value != "" {
		check(t, db.SetSetting(context.Background(), "", "test", value))
	}
	_, err = db.Setting(context.Background(), "", "test", &value)
	check(t, err)
	return value
}

func isOld(s Swap) bool {
	content, _ := os.ReadFile(s.Program)
	return string(content) == "old"
}

func TestFailedTrialRestoresTheDatabase(t *testing.T) {
	for want, script := range map[string]string{
		"no such column":               "echo level=INFO >&2; echo 'perch: no such column' >&2; exit 1",
		"signal: killed":               "kill -9 $$",
		"exited before it was healthy": "exit 0",
		"exit status 3":                passes + "; exit 3",
		"not healthy within":           "tail -f /dev/null",
	} {
		t.Run(want, func(t *testing.T) {
			s := newSwap(t, `echo ruined > "$1"; echo ruined > "$1-wal"; `+script)
			if strings.HasPrefix(script, "tail") {
				s.Trial.Limit = 200 * time.Millisecond
			}
			if err := s.Run(context.Background()); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
			if _, err := os.Stat(s.Staged); err == nil || !isOld(s) || setting(t, s, "") != "before" {
				t.Error("the staged file is left, or the program or the database has changed")
			}
		})
	}
}

func TestPowerCutOnEitherSideOfTheRename(t *testing.T) {
	for want, renamed := range map[string]bool{"before": false, "migrated": true} {
		s := newSwap(t, passes)
		_, err := s.snapshot(context.Background())
		check(t, err)
		setting(t, s, "migrated")
		if renamed {
			check(t, Replace(s.Staged, s.Program))
		}
		check(t, Recover(s.Database, s.Program))
		if got := setting(t, s, ""); got != want {
			t.Errorf("renamed %v: the database is %q, want %q", renamed, got, want)
		}
		// Once decided, nothing takes later work back, whatever binary comes next.
		setting(t, s, "later")
		check(t, os.WriteFile(s.Program, []byte("another"), 0o700))
		check(t, Recover(s.Database, s.Program))
		if got := setting(t, s, ""); got != "later" {
			t.Errorf("renamed %v: a second recovery left %q", renamed, got)
		}
	}
}

func TestProbationEndsWithoutARetreat(t *testing.T) {
	stopped, stop := context.WithCancel(context.Background())
	stop()
	for name, event := range map[string]func(Probation){
		"a stop in good order": func(p Probation) { p.Watch(stopped) },
		"a migration": func(p Probation) {
			r, _ := p.load()
			r.Schema--
			check(t, p.save(r))
		},
	} {
		s := newSwap(t, passes)
		check(t, s.Run(context.Background()))
		p := Probation{s.Program, s.Database}
		if _, ok := p.load(); !ok {
			t.Fatal("no probation began")
		}
		event(p)
		for range 2 * probationStarts {
			if outcome := p.Start(context.Background(), "v2"); outcome != "" || isOld(s) {
				t.Fatalf("after %s: %q", name, outcome)
			}
		}
		if _, err := os.Stat(p.previous()); err == nil {
			t.Errorf("after %s, the earlier binary is still kept", name)
		}
	}
}
