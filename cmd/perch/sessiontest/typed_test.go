package sessiontest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"perch/agents"
	"perch/node/nodetest/perchtest"
)

func TestWhatPeopleTypeWorksOrIsRefusedByName(t *testing.T) {
	r := start(t, "--idle-timeout", "1d")
	s := r.NewSession(object{"agent": "Claude"})
	for naming, response := range map[string]perchtest.Response{
		"no effort":          r.Do("POST", "/api/v1/sessions", object{"dir": t.TempDir(), "effort": "hgih"}),
		"Choose one of: low": r.Do("PATCH", "/api/v1/sessions/"+s.ID, object{"effort": "hgih"}),
		"is empty":           r.Do("POST", "/api/v1/sessions/"+s.ID+"/uploads?name=a", nil),
		"is still there":     r.Do("PATCH", "/api/v1/sessions/"+s.ID, object{"dir": t.TempDir()}),
	} {
		if response.Code() != agents.CodeInvalid || !strings.Contains(response.Body, naming) {
			t.Errorf("want %q, got %s", naming, response.Body)
		}
	}
	if out, _ := r.Run("share", s.ID, "--for", "31d"); !strings.Contains(out, "which is 30d") {
		t.Errorf("a share for too many days: %s", out)
	}
}

func TestASessionWaitsForItsRenamedFolder(t *testing.T) {
	r := start(t)
	top := t.TempDir()
	first, second, third := filepath.Join(top, "first"), filepath.Join(top, `it's "$é" #2`), filepath.Join(top, "third")
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(os.Mkdir(first, 0o700))
	s := r.NewSession(object{"dir": first, "prompt": "put " + first + "/note text"})
	waits := func() {
		t.Helper()
		if pauses := s.AwaitRest().Pauses; len(pauses) != 1 || pauses[0].Code != agents.CodeBadFolder {
			t.Fatalf("it must wait for its folder: %+v", pauses)
		}
	}
	relocate := func(dir string) {
		t.Helper()
		if out, err := r.Run("relocate", s.ID, dir); err != nil || s.State().Spec.Dir != dir {
			t.Fatal(out, err)
		}
	}
	ask := s.AwaitAsk()
	check(os.Rename(first, second))
	s.Answer(ask, agents.Answer{Allow: true})
	waits()
	if _, err := os.Stat(first); err == nil {
		t.Error("the old folder was made again")
	}
	relocate(second)
	s.Run("say one")

	check(os.Rename(second, third))
	s.Send("say two")
	waits()
	relocate(third)
	perchtest.Await(t, "the held prompt", func() bool { return strings.HasSuffix(s.Said(), "two") })
}
