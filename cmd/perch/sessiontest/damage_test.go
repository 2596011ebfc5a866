package sessiontest

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/node/nodetest/perchtest"
)

// zeroPages clears each page of a database that holds a text.
func zeroPages(t *testing.T, path, text string) {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil || !bytes.Contains(content, []byte(text)) {
		t.Fatalf("%s lacks %q: %v", path, text, err)
	}
	const pageSize = 4096
	for at := 0; at < len(content); at += pageSize {
		if page := content[at : at+pageSize]; bytes.Contains(page, []byte(text)) {
			clear(page)
		}
	}
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestADamagedIndexIsBuiltAgainAndADamagedDatabaseIsNamed(t *testing.T) {
	r := start(t)
	s := r.NewSession(object{"title": "Birds"})
	s.Run("say kingfisher")
	s.Run("turns 10")
	found := func() bool {
		return strings.Contains(r.Do("GET", "/api/v1/search?q=kingfisher", nil).Body, s.ID)
	}
	perchtest.Await(t, "the index", found)
	r.Stop(syscall.SIGTERM)
	zeroPages(t, filepath.Join(r.Data, "history.db"), "kingfisher")
	r.Start()
	perchtest.Await(t, "the new index", found)

	r.Stop(syscall.SIGTERM)
	zeroPages(t, filepath.Join(r.Data, "perch.db"), `"text":"Turn 10 read`)
	r.Start()
	if out, err := r.Run("tail", s.ID); err == nil || !strings.Contains(out, "perch restore") {
		t.Errorf("tail: %v: %s", err, out)
	}
	if out, _ := r.Run("status"); !strings.Contains(out, "database is damaged") {
		t.Errorf("status: %s", out)
	}
}

func TestASpoolThatWasCutShortInterruptsItsTurn(t *testing.T) {
	r := start(t)
	s := r.begin("say begun; wait go; say unheard")
	perchtest.Await(t, "the first reply", func() bool { return s.Said() != "" })
	r.Stop(syscall.SIGKILL)
	r.agent.Open("go")
	spools, _ := filepath.Glob(filepath.Join(r.Data, "runs", "*", "out.*"))
	var content []byte
	perchtest.Await(t, "the turn's end in the spool", func() bool {
		content, _ = os.ReadFile(spools[0])
		return bytes.Contains(content, []byte(`"type":"result"`))
	})
	if err := os.Truncate(spools[0], int64(bytes.Index(content, []byte("unheard")))); err != nil {
		t.Fatal(err)
	}
	r.Start()
	if turn := s.AwaitRest().Turn; turn.Outcome != agents.OutcomeInterrupted {
		t.Errorf("the turn: %+v", turn)
	}
}
