package compare_test

import (
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/agenttest/fake"
	"perch/agents/agenttest/isolate"
	"perch/agents/compare"
	"perch/agents/git/gittest"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

func TestKeepingOneClearsTheOthersAway(t *testing.T) {
	server := perchtest.Start(t, perchtest.Options{Env: fake.New(t).Env()})
	repo := gittest.New(t, "echo one > a")
	start := func(second string) (string, error) {
		return server.Run("compare", repo.Dir, "put b two; wait never", "--mode", "yolo",
			"--with", "claude:haiku", "--with", second)
	}
	if out, err := start("nobody"); err == nil || repo.Sh("git branch --format='%(refname)'") != "refs/heads/main" {
		t.Fatalf("a refused one gave %q, and left %s", out, repo.Sh("git branch"))
	}
	if out, err := start("claude:opus"); err != nil {
		t.Fatal(out, err)
	}
	var list compare.ComparisonList
	perchtest.Await(t, "both to be at work", func() bool {
		server.Call("GET", "/api/v1/comparisons", nil, &list)
		return repo.Sh("cat "+server.Data+"/worktrees/*/*/b 2>/dev/null || :") == "two\ntwo"
	})
	kept, other := list.Comparisons[0].Attempts[0].Session, list.Comparisons[0].Attempts[1].Session
	if out, err := server.Run("compare", "--keep", kept.ID[:8]); err != nil || kept.Spec.Model != "haiku" {
		t.Fatal(out, err, kept.Spec)
	}
	server.Call("GET", "/api/v1/sessions/"+other.ID, nil, &other)
	server.Call("GET", "/api/v1/sessions/"+kept.ID, nil, &kept)
	server.Call("GET", "/api/v1/comparisons", nil, &list)
	if worktrees := repo.Sh("git worktree list"); !other.Archived || other.Status != agents.StatusIdle ||
		!kept.Running() || len(list.Comparisons) > 0 || strings.Contains(worktrees, other.ID[:8]) ||
		!strings.Contains(worktrees, kept.ID[:8]) {
		t.Errorf("kept %+v, the other %+v, worktrees:\n%s", kept, other, worktrees)
	}
}
