package classic_test

import (
	"database/sql"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/node/nodetest/perchtest"
)

const (
	cafe   = "11111111-1111-4111-8111-111111111111"
	cutOff = "22222222-2222-4222-8222-222222222222"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustPrint(t *testing.T, server *perchtest.Server, args []string, parts ...string) {
	t.Helper()
	out, err := server.Run(args...)
	for _, part := range parts {
		if err != nil || !strings.Contains(out, part) {
			t.Fatalf("perch %v: %v; want %q in:\n%s", args, err, part, out)
		}
	}
}

// converse runs one turn of the pinned Claude Code without perch, and returns its resume id.
func converse(t *testing.T, server *perchtest.Server, dir, prompt string) string {
	var claude string
	for _, entry := range server.Env {
		if path, ok := strings.CutPrefix(entry, "CLAUDE_BIN="); ok {
			claude = path
		}
	}
	cmd := exec.CommandContext(t.Context(), claude, "-p", "--output-format", "json", prompt)
	cmd.Dir, cmd.Env = dir, server.Command(t.Context()).Env
	out, err := cmd.Output()
	var result struct {
		ID string `json:"session_id"`
	}
	if err != nil || json.Unmarshal(out, &result) != nil || result.ID == "" {
		t.Fatalf("claude: %v\n%s", err, out)
	}
	return result.ID
}

// oldServer makes a database and keeps it open, so its rows are still in the write-ahead log.
func oldServer(t *testing.T, path, dir, conversation string) *sql.DB {
	statements, err := os.ReadFile("testdata/sessions.sql")
	check(t, err)
	db, err := sql.Open("sqlite3", path)
	check(t, err)
	t.Cleanup(func() { db.Close() })
	_, err = db.Exec(strings.NewReplacer("{{dir}}", dir, "{{conversation}}", conversation,
		"{{now}}", time.Now().UTC().Format(time.RFC3339)).Replace(string(statements)))
	check(t, err)
	return db
}

func TestImportedSessionsKeepScrollbackAndMemory(t *testing.T) {
	model, dir := agenttest.Start(t), t.TempDir()
	server := perchtest.New(t, perchtest.Options{Env: model.Claude(t)})
	conversation := converse(t, server, dir, "The word is damson.")
	old := oldServer(t, filepath.Join(server.Home, "sessions.db"), dir, conversation)
	importing := []string{"import", "sessions.db"}

	mustPrint(t, server, importing, "imported: 2. Here already: 0.",
		"/projects/gone is not on this machine", "were left out (1)")
	server.Start()
	mustPrint(t, server, importing, "imported: 0. Here already: 2.")
	perchtest.Await(t, "the agent's transcript to be read", func() bool {
		var search struct{ Indexing bool }
		server.Call("GET", "/api/v1/search", nil, &search)
		return !search.Indexing
	})
	var listed []frame
	server.Call("GET", "/sessions", nil, &listed)
	if diff := cmp.Diff([]frame{
		{"id": cafe, "name": "Café", "working_dir": dir, "agent": "claude-code",
			"agent_session_id": conversation, "status": "idle", "created_at": "2026-01-02T03:04:05Z",
			"last_active_at": "2026-01-03T00:00:00Z", "auto_approve_write": true, "auto_approve_command": false},
		{"id": cutOff, "name": "Cut off", "working_dir": "/projects/gone", "agent": "opencode",
			"agent_session_id": nil, "status": "idle", "created_at": "2026-01-01T00:00:00Z",
			"last_active_at": "2026-01-01T00:00:00Z", "auto_approve_write": false, "auto_approve_command": true},
	}, listed); diff != "" {
		t.Error(diff)
	}

	s := perchtest.Session{Client: server.Client, ID: cafe, Path: "/api/v1/sessions/" + cafe}
	var rows []byte
	var want []frame
	check(t,
		old.QueryRow(
			`SELECT json_group_array(json_set(payload, '$.type', type) ORDER BY id) FROM scrollback WHERE session_id = ?`, cafe).Scan(&rows))
	check(t, json.Unmarshal(rows, &want))
	if diff := cmp.Diff(want, untilIdle(t, dial(t, s)), cmpopts.IgnoreMapEntries(func(key string, _ any) bool {
		return key == "request_id"
	})); diff != "" {
		t.Error(diff)
	}
	if state := s.State(); state.Unread || state.Turn.Number != 2 || state.Turn.Outcome != agents.OutcomeCompleted {
		t.Errorf("imported as %+v with the turn %+v", state, state.Turn)
	}
	s.Run("Which word was it?")
	if !heardTogether(model, "Which word was it?", "The word is damson.") {
		t.Error("the agent resumed without its memory")
	}

	server.Call("DELETE", "/sessions/"+cutOff, nil, nil)
	mustPrint(t, server, importing, "imported: 0. Here already: 1.", "deleted them here: 1")
	mustPrint(t, server, append(importing, "--deleted", "--json"), cutOff)
	if turns := s.State().Turn.Number; turns != 3 {
		t.Errorf("the session has %d turns after more imports, want 3", turns)
	}

	check(t, os.WriteFile(filepath.Join(server.Home, "notes"), []byte(strings.Repeat("words\n", 99)), 0o600))
	check(t, os.WriteFile(filepath.Join(server.Home, "empty"), nil, 0o600))
	for file, cause := range map[string]string{"missing": "no such file", "notes": "not a database",
		"empty": "no such table: sessions", ".": "not a file",
		filepath.Join(server.Data, "perch.db"): "perch restore"} {
		if out, err := server.Run("import", file); err == nil || !strings.Contains(out, cause) {
			t.Errorf("importing %s: %v; want %q in: %s", file, err, cause, out)
		}
	}
}
