package changes_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"perch/agents/agenttest/fake"
	"perch/agents/agenttest/isolate"
	"perch/agents/changes"
	"perch/agents/undo"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

type object = map[string]any

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// review is a session of the fake agent, whose `run` really runs.
type review struct {
	perchtest.Session
	server *perchtest.Server
}

func start(t testing.TB, dir string) review {
	server := perchtest.Start(t, perchtest.Options{Env: fake.New(t).Env()})
	return review{server.NewSession(object{"dir": dir, "mode": "yolo"}), server}
}

// diff takes a scope, which further parameters may follow.
func (r review) diff(scope string) (set changes.DiffSet) {
	r.T.Helper()
	r.Call("GET", r.Path+"/diff?scope="+scope, nil, &set)
	return set
}

func (r review) listed(scope string) string {
	r.T.Helper()
	var lines []string
	for _, f := range r.diff(scope).Files {
		line := fmt.Sprintf("%s %s %s +%d -%d %s", f.Change, f.OldPath, f.Path, f.Added, f.Removed, f.Fold)
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return strings.Join(lines, "; ")
}

// file also gives the query that names it.
func (r review) file(scope, path string) (changes.DiffFile, string) {
	r.T.Helper()
	files := r.diff(scope).Files
	at := slices.IndexFunc(files, func(f changes.DiffFile) bool { return f.Path == path })
	if at < 0 {
		r.T.Fatalf("%s is not in %s", path, r.listed(scope))
	}
	return files[at], "?scope=" + scope + "&" + url.Values{"path": {path}, "old_path": {files[at].OldPath}}.Encode()
}

func (r review) revert(scope, path string, hunk int) (done changes.Reverted) {
	r.T.Helper()
	file, query := r.file(scope, path)
	r.Call("POST", r.Path+"/diff/revert"+query, changes.RevertRequest{Version: file.Version, Hunk: hunk}, &done)
	return done
}

func (r review) reverse(done changes.Reverted) {
	r.T.Helper()
	path := fmt.Sprintf("/api/v1/changes/%d/undo", done.Change)
	var preview undo.UndoPreview
	r.Call("GET", path, nil, &preview)
	r.Call("POST", path, undo.UndoRequest{Version: preview.Version}, nil)
}

func (r review) turnOf(scope, path, side string, line int) int64 {
	r.T.Helper()
	file, query := r.file(scope, path)
	var origin changes.LineOrigin
	r.Call("GET", fmt.Sprintf("%s/diff/origin%s&version=%s&side=%s&line=%d", r.Path, query, file.Version, side, line),
		nil, &origin)
	return origin.Turn
}

func (r review) look() {
	r.T.Helper()
	r.Call("POST", r.Path+"/diff/looks", nil, nil)
}
