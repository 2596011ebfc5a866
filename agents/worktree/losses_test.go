package worktree_test

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"perch/agents/agenttest/fake"
	"perch/agents/git"
	"perch/agents/git/gittest"
	"perch/agents/worktree"
	"perch/node/nodetest/perchtest"
)

// checkout is a worktree that no agent has touched.
type checkout struct {
	gittest.Folder
	server *perchtest.Server
	path   string
}

func newCheckout(repo gittest.Folder) checkout {
	server := perchtest.Start(repo.T, perchtest.Options{Env: fake.New(repo.T).Env()})
	s := server.NewSession(object{"dir": repo.Dir, "worktree": object{"branch": "work"}})
	return checkout{gittest.In(repo.T, s.State().Spec.Dir), server, "/api/v1/worktrees/" + s.ID}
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
	library := gittest.New(t, "echo a > a")
	c := newCheckout(gittest.New(t,
		"mkdir lib; for name in used unused bare; do "+add+"add '"+library.Dir+"' lib/$name; done; "+
			"git commit -qm libraries; git submodule -q deinit --all; touch note"))
	empty := c.review()
	equal(t, "with none checked out", len(empty.Nested), 0)

	c.Sh(add + "update --init lib/used; echo work >> lib/used/a; echo work > lib/bare/note")
	r := c.review()
	equal(t, "what git sees", len(r.Diffs), 0)
	equal(t, "what it does not", strings.Join(r.Nested, " "), "lib/bare lib/used")
	refused(t, c.server.Do("POST", c.path+"/discard", object{"version": empty.Version}),
		worktree.CodeStale, "has changed")
	if out, err := c.server.Run("worktree", "discard", "work"); err == nil ||
		!strings.Contains(out, "nested  lib/used") {
		t.Fatalf("a discard must name a submodule, and wait: %s", out)
	}
	equal(t, "its work", c.Sh("cat lib/used/a"), "a\nwork")
}

func TestNothingIsMergedDuringARebase(t *testing.T) {
	t.Parallel()
	const stopped = "GIT_SEQUENCE_EDITOR='echo break >' git rebase -q -i HEAD"
	repo := gittest.New(t, "echo a > a")
	c := newCheckout(repo)
	c.Sh("echo b > b; git add b; git commit -qm Second")

	repo.Sh(stopped)
	refused(t, c.act("merge"), worktree.CodeDirty, "main is being rebased")
	repo.Sh("git rebase --abort")
	c.Sh(stopped)
	refused(t, c.act("merge"), worktree.CodeConflict, "rebase is under way")
	c.Sh("git rebase --abort")
	equal(t, "the merge afterwards", c.act("merge").Body, "")
	equal(t, "the base", repo.Sh("git log --format=%s main"), "Second\nFirst")
}

func TestABaseThatIsCheckedOutNowhereIsMergedToo(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t, "echo a > a")
	c := newCheckout(repo)
	repo.Sh("git commit -q --allow-empty -m Moved; git switch -qc other")
	c.Sh("echo b > b")
	equal(t, "the merge", c.act("merge").Body, "")
	equal(t, "the base", repo.Sh("git log --first-parent --format=%s main; git show main:b"),
		"Merge branch 'work'\nMoved\nFirst\nb")
}

func TestAWorktreeThatLostItsRepositoryTakesNoOther(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t, "echo a > a")
	c := newCheckout(repo)
	above := gittest.In(t, filepath.Dir(c.server.Data))
	above.Sh(
		"git init -q -b main; git -c user.name=Tester -c user.email=tester@example.com commit -q " +
			"--allow-empty -m Dotfiles")

	c.Sh("rm .git")
	refused(t, c.server.Do("GET", c.path, nil), git.CodeFailed, "git worktree repair")
	repo.Sh("git worktree repair || true")
	equal(t, "once it is repaired", len(c.review().Diffs), 0)

	above.Sh("rm -r '" + repo.Dir + "'")
	refused(t, c.server.Do("GET", c.path, nil), git.CodeFailed, "delete the folder")
	above.Sh("rm -r '" + c.Dir + "'")
	equal(t, "the discard", c.act("discard").Body, "")
}

func TestLookingRunsNoProgramOfARepositoryInside(t *testing.T) {
	t.Parallel()
	c := newCheckout(gittest.New(t, "echo a > a; mkdir dir; echo b > dir/b"))
	c.Sh(`for name in known known/deeper new; do git init -q $name; echo one > $name/file; git -C $name add file
		git -C $name -c user.name=Tester -c user.email=tester@example.com commit -qm First; done; git init -q unborn
		git -C known add deeper 2>&1; git add known 2>&1; git commit -qm Inside
		printf '[submodule "known"]\npath = known\nurl = ./known\nignore = none\n' > .gitmodules
		rm -r dir; ln -s a dir`)
	for _, name := range []string{"known", "known/deeper", "new"} {
		inside := gittest.In(t, c.Dir+"/"+name)
		inside.Watch()
		inside.Sh("echo two > file")
	}
	r := c.review()
	equal(t, "the repositories", strings.Join(r.Nested, " "), "known new unborn")
	equal(t, "the diff", gittest.Listed(r.Path, r.Diffs),
		"add .gitmodules +4 -0; add dir +1 -0; delete dir/b +0 -1; add known +1 -0; add new +1 -0")

	s := c.server.NewSession(object{"dir": c.Dir, "mode": "yolo"})
	s.Run("put known/deeper/file three")
	if out, err := c.server.Run("undo", s.ID, "--yes"); err != nil {
		t.Fatal(out, err)
	}
	equal(t, "an undo inside", c.Sh("cat known/deeper/file"), "two")
	c.server.Call("GET", s.Path+"/ship", nil, nil)
	equal(t, "the discard", c.act("discard").Body, "")
}

func TestAWorktreeThatLostItsRowIsListedAndDiscarded(t *testing.T) {
	t.Parallel()
	repo, server, backup := gittest.New(t, "echo a > a"), perchtest.Start(t, perchtest.Options{}),
		t.TempDir()+"/backup.db"
	run := func(args ...string) string {
		t.Helper()
		out, err := server.Run(args...)
		if err != nil {
			t.Fatal(out, err)
		}
		return out
	}
	run("backup", backup)
	s := server.NewSession(object{"dir": repo.Dir, "worktree": object{"branch": "later"}})
	gittest.In(t,
		s.State().Spec.Dir).Sh("echo work > work; mkdir -p ../../0badf00d/gone; echo x > ../../0badf00d/gone/x")
	server.Stop(syscall.SIGINT)
	run("restore", backup)
	server.Start()

	if out := run("worktree"); strings.Count(out, "not in the database") != 2 || !strings.Contains(out, "later") {
		t.Errorf("both must be listed: %s", out)
	}
	for name, loss := range map[string]string{"later": "add     work", "0badf00d": "ignored x"} {
		if out, err := server.Run("worktree", "discard", name); err == nil || !strings.Contains(out, loss) {
			t.Errorf("a discard must name what is lost, and wait: %s", out)
		}
		run("worktree", "discard", name, "--yes")
	}
	equal(t, "what is left", repo.Sh("git branch; git worktree list | grep -c .; ls '"+server.Data+"/worktrees'"),
		"* main\n1")
}
