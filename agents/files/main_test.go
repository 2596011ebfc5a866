package files_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"perch/agents/agenttest/fake"
	"perch/agents/agenttest/isolate"
	"perch/agents/files"
	"perch/agents/git/gittest"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func refused(t testing.TB, r perchtest.Response, code, naming string) {
	t.Helper()
	if r.Code() != code || !strings.Contains(r.Body, naming) {
		t.Errorf("got %d %.200s, want %s naming %q", r.Status, r.Body, code, naming)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t testing.TB) *perchtest.Server {
	return perchtest.Start(t, perchtest.Options{Env: fake.New(t).Env()})
}

// browser calls the routes of one session's files.
type browser struct{ perchtest.Session }

func browse(t testing.TB, server *perchtest.Server, dir string, extra ...string) browser {
	client := server.Client
	client.T = t
	b := browser{client.NewSession(map[string]any{"dir": dir})}
	if len(extra) > 0 {
		b.Change(map[string]any{"extra_dirs": extra})
	}
	return b
}

func plain(t *testing.T, script string) gittest.Folder {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	f := gittest.In(t, dir)
	f.Sh(script)
	return f
}

func (b browser) at(route, path string) string {
	return b.Path + "/files" + route + "?path=" + url.QueryEscape(path)
}

func (b browser) view(path, options string) (view files.FileView) {
	b.T.Helper()
	b.Call("GET", b.at("/view", path)+options, nil, &view)
	return view
}

func (b browser) save(path, version, text string) perchtest.Response {
	return b.Do("PUT", b.Path+"/files/text", files.FileEdit{Path: path, Version: version, Text: text})
}

func (b browser) upload(folder, name, content string) perchtest.Response {
	return b.With("Content-Type", "application/octet-stream").
		Do("POST", b.Path+"/files?"+url.Values{"folder": {folder}, "name": {name}}.Encode(), []byte(content))
}

func (b browser) find(query string) (found files.FileMatches) {
	b.T.Helper()
	b.Call("GET", b.Path+"/files/find?q="+url.QueryEscape(query), nil, &found)
	return found
}

func (b browser) search(query string) (lines []string, found files.TextMatches) {
	b.T.Helper()
	b.Call("GET", b.Path+"/files/search?q="+url.QueryEscape(query), nil, &found)
	for _, m := range found.Matches {
		lines = append(lines, fmt.Sprintf("%s:%d %s[%s]%s", m.Path, m.Line, m.Before, m.Text, m.After))
	}
	return lines, found
}

func (b browser) put(name, content string) {
	check(b.T, os.WriteFile(filepath.Join(b.Dir, name), []byte(content), 0o600))
}

func (b browser) bytes(name string) string {
	data, err := os.ReadFile(filepath.Join(b.Dir, name))
	check(b.T, err)
	return string(data)
}
