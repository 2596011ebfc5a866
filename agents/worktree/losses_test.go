package worktree_test

import (
	"path/filepath"
	"strings"
	"testing"

	"perch/agents/worktree"
	"perch/node/nodetest/perchtest"
)

// checkout is a worktree that no agent has touched.
type checkout struct {
	folder
	server *perchtest.Server
	path   string
}

func newCheckout(repo folder) checkout {
	server := perchtest.Start(repo.t, perchtest.Options{})
	s := server.NewSession(object{"dir": repo.dir, "worktree": object{"branch": "work"}})
	return checkout{folder{repo.t, s.State().Spec.Dir}, server, "/api/v1/worktrees/" + s.ID}
}

func (c checkout) review() (r worktree.Review) {
	c.server.Call("GET", c.path, nil, &r)
	return r
}

func (c checkout) act(verb string) perchtest.Response {
	return c.server.Do("POST", c.path+"/"+verb, object{"version": c.review().Version})
}

func TestADiscardNamesTheRepositoriesInside(t *testing.T) {
	t.Parallel()
	const add = "git -c protocol.file.allow=always submodule -q "
	library := newRepository(t, "echo a > a")
	c := newCheckout(newRepository(t, "mkdir lib; for name in used unused bare; do "+add+"add '"+library.dir+"' lib/$name; done"))
	empty := c.review()
	equal(t, "with none checked out", len(empty.Nested), 0)

	c.sh(add + "update --init lib/used; echo work >> lib/used/a; echo work > lib/bare/note")
	r := c.review()
	equal(t, "what git sees", len(r.Diffs), 0)
	equal(t, "what it does not", strings.Join(r.Nested, " "), "lib/bare lib/used")
	refused(t, c.server.Do("POST", c.path+"/discard", object{"version": empty.Version}), worktree.CodeStale, "has changed")
	if out, err := c.server.Run("worktree", "discard", "work"); err == nil || !strings.Contains(out, "nested  lib/used") {
		t.Fatalf("a discard must name a submodule, and wait: %s", out)
	}
	equal(t, "its work", c.sh("cat lib/used/a"), "a\nwork")
}

func TestNothingIsMergedDuringARebase(t *testing.T) {
	t.Parallel()
	const stopped = "GIT_SEQUENCE_EDITOR='echo break >' git rebase -q -i HEAD"
	repo := newRepository(t, "echo a > a")
	c := newCheckout(repo)
	c.sh("echo b > b; git add b; git commit -qm Second")

	repo.sh(stopped)
	refused(t, c.act("merge"), worktree.CodeDirty, "main is being rebased")
	repo.sh("git rebase --abort")
	c.sh(stopped)
	refused(t, c.act("merge"), worktree.CodeConflict, "rebase is under way")
	c.sh("git rebase --abort")
	equal(t, "the merge afterwards", c.act("merge").Body, "")
	equal(t, "the base", repo.sh("git log --format=%s main"), "Second\nFirst")
}

func TestAWorktreeThatLostItsRepositoryTakesNoOther(t *testing.T) {
	t.Parallel()
	repo := newRepository(t, "echo a > a")
	c := newCheckout(repo)
	above := folder{t, filepath.Dir(c.server.Data)}
	above.sh("git init -q -b main; git -c user.name=Tester -c user.email=tester@example.com commit -q --allow-empty -m Dotfiles")

	c.sh("rm .git")
	refused(t, c.server.Do("GET", c.path, nil), worktree.CodeGitFailed, "git worktree repair")
	repo.sh("git worktree repair || true")
	equal(t, "once it is repaired", len(c.review().Diffs), 0)

	above.sh("rm -r '" + repo.dir + "'")
	refused(t, c.server.Do("GET", c.path, nil), worktree.CodeGitFailed, "delete the folder")
	above.sh("rm -r '" + c.dir + "'")
	equal(t, "the discard", c.act("discard").Body, "")
}
