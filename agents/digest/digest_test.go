package digest_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"perch/agents/agenttest/fake"
	"perch/agents/agenttest/isolate"
	"perch/agents/digest"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

// home is a server with sessions in 20 repositories, the first of which has changed a file. calls lists its gits.
func home(t testing.TB, sessions int) (server *perchtest.Server, first perchtest.Session, calls string) {
	top := t.TempDir()
	setUp := exec.Command("sh", "-ec", `for n in $(seq 0 19); do git init -q $n; done; mkdir bin
		printf '#!/bin/sh\necho "$@" >> "%s/calls"\nexec %s "$@"\n' "$PWD" "$(command -v git)" > bin/git
		chmod +x bin/git`)
	if setUp.Dir = top; setUp.Run() != nil {
		t.Fatal("no repositories")
	}
	server = perchtest.Start(t, perchtest.Options{Env: append(fake.New(t).Env(),
		"PATH="+top+"/bin:"+os.Getenv("PATH"))})
	for n := range sessions {
		first = server.NewSession(map[string]any{"dir": filepath.Join(top, fmt.Sprint(n%20)), "mode": "yolo"})
	}
	first.Run("run printf 'a\\nb\\n' > new; say Thinking aloud; say ## The `new` [file](new) is **there**\nand more")
	want := digest.Digest{Reply: "The new file is there", Added: 2, Unseen: true, Stage: "uncommitted"}
	perchtest.Await(t, "its digest", func() bool { return list(server)[first.ID] == want })
	return server, first, top + "/calls"
}

func list(server *perchtest.Server) map[string]digest.Digest {
	var list digest.DigestList
	server.Call("GET", "/api/v1/digests", nil, &list)
	return list.Digests
}

func TestHomeRunsNoGit(t *testing.T) {
	server, first, calls := home(t, 200)
	server.Restart(syscall.SIGINT)
	// Events are followed in order, so by this one's turn the earlier ones have had their git.
	first.Call("POST", first.Path+"/diff/looks", nil, nil)
	perchtest.Await(t, "the look", func() bool { return !list(server)[first.ID].Unseen })
	if got := list(server)[first.ID]; got.Added != 2 {
		t.Errorf("after a restart: %+v", got)
	}
	first.Change(map[string]any{"archived": true})
	server.Restart(syscall.SIGINT)
	if err := os.Remove(calls); err != nil {
		t.Fatal(err)
	}
	for _, route := range []string{"sessions?limit=200", "digests", "digests?archived=true", "projects"} {
		server.Call("GET", "/api/v1/"+route, nil, nil)
	}
	if ran, err := os.ReadFile(calls); err == nil {
		t.Errorf("git ran:\n%s", ran)
	}
}

func TestAPassedCheckGoesStaleWhoeverChangesTheFiles(t *testing.T) {
	t.Parallel()
	server, s, _ := home(t, 1)
	other := server.NewSession(map[string]any{"dir": s.State().Spec.Dir, "mode": "yolo"})
	if out, err := server.Run("check", s.ID, "--set", "true"); err != nil {
		t.Fatal(out, err)
	}
	for _, change := range []func(){
		func() { s.Call("POST", s.Path+"/files?name=photo", []byte("pixels"), nil) },
		func() { other.Run("run touch theirs") },
	} {
		s.Call("POST", s.Path+"/commands", map[string]any{"command": "true"}, nil)
		perchtest.Await(t, "a pass", func() bool { return list(server)[s.ID].Check == "passed" })
		change()
		perchtest.Await(t, "its end", func() bool { return list(server)[s.ID].Check == "stale" })
	}
}

func BenchmarkDigests(b *testing.B) {
	for _, sessions := range []int{200, 2000} {
		b.Run(fmt.Sprint(sessions), func(b *testing.B) {
			server, _, _ := home(b, sessions)
			const rounds = 20
			began := time.Now()
			for range rounds {
				list(server)
			}
			b.ReportMetric(time.Since(began).Seconds()*1000/rounds, "digests-ms")
		})
	}
}
