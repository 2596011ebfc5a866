// Command forges runs a Gitea and a stand-in for GitHub for browser tests, each from its first use. It prints one line
// of JSON with the address of its controls, and ends when its input does.
package main

import (
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"

	"perch/agents/agenttest/isolate"
	"perch/agents/forge/forgetest"
)

// order is a call of a forgetest.Forge's method. The reply is the forge's Address.
type order struct {
	Kind, Do, Repo, Commit, State, Path, Title, Text string
	Pull, Line                                       int
}

type lab struct {
	dir     string
	mu      sync.Mutex
	running map[string]forgetest.Forge
}

func main() {
	isolate.Enter()
	dir, err := os.MkdirTemp("", "perch-forges")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	l := &lab{dir: dir, running: map[string]forgetest.Forge{}}
	controls := httptest.NewServer(l)
	_ = json.NewEncoder(os.Stdout).Encode(map[string]string{"url": controls.URL})
	_, _ = io.Copy(io.Discard, os.Stdin)
	controls.Close()
	for _, f := range l.running {
		f.Close()
	}
}

func (l *lab) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var o order
	err := json.NewDecoder(r.Body).Decode(&o)
	if err == nil {
		err = l.obey(o)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	_ = json.NewEncoder(w).Encode(l.running[o.Kind].Address())
}

func (l *lab) obey(o order) (err error) {
	f := l.running[o.Kind]
	if f == nil {
		if f, err = forgetest.Start(o.Kind, l.dir); err != nil {
			return err
		}
		l.running[o.Kind] = f
	}
	switch o.Do {
	case "check":
		return f.Check(o.Repo, o.Commit, o.State, o.Text)
	case "review":
		return f.Review(o.Repo, o.Pull, o.Path, o.Line, o.Text)
	case "issue":
		return f.Issue(o.Repo, o.Title, o.Text)
	}
	return f.Create(o.Repo)
}
