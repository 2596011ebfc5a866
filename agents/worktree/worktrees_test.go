package worktree_test

import (
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/agenttest/fake"
	"perch/agents/git"
	"perch/agents/git/gittest"
	"perch/agents/worktree"
	"perch/node/nodetest/perchtest"
)

func TestWorktreesShareARepository(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t, "mkdir app; echo one > app/a; echo .env > .gitignore; echo KEY=1 > .env")
	repo.Watch()
	server := perchtest.Start(t, perchtest.Options{Env: fake.New(t).Env()})
	review := func(s perchtest.Session) (r worktree.Review) {
		server.Call("GET", "/api/v1/worktrees/"+s.ID, nil, &r)
		return r
	}
	act := func(s perchtest.Session, verb string) perchtest.Response {
		return server.Do("POST", "/api/v1/worktrees/"+s.ID+"/"+verb, object{"version": review(s).Version})
	}
	begin := func(request object) perchtest.Session {
		return server.NewSession(object{"dir": repo.Dir + "/app", "title": "Some work", "worktree": request})
	}
	for naming, request := range map[string]object{
		"exists already": {"branch": "main"}, "cannot be the name": {"branch": "--a..b"},
		"no branch": {"base": "trunk"}, `HEAD\" cannot`: {"branch": "HEAD"},
		"beside the branch main": {"branch": "main/x"},
	} {
		refused(t, server.Do("POST", "/api/v1/sessions", object{"dir": repo.Dir, "worktree": request}),
			agents.CodeInvalid, naming)
	}
	refused(t, server.Do("POST", "/api/v1/sessions", object{"dir": t.TempDir(), "worktree": object{}}),
		agents.CodeBadFolder, "not in a git repository")

	first := begin(object{"branch": " fix the  thing ", "setup": `cp "$PERCH_REPOSITORY/.env" . && echo first >> a`})
	second := begin(object{"setup": "echo second > a; echo no such package >&2; exit 3"})
	third := begin(object{"setup": "echo b > b"})
	state := first.Run("say hello")
	equal(t, "the checkout", state.Checkout, agents.Checkout{Repository: repo.Dir, Branch: "fix-the-thing"})
	first.Run("say again")
	third.Run("say hello")
	second.Send("say hello")
	if pauses := second.AwaitRest().Pauses; len(pauses) != 1 || !strings.Contains(pauses[0].Detail, "no such package") {
		t.Errorf("a failed set-up must hold the prompt and say why: %+v", pauses)
	}
	second.Run("say on")
	r := review(first)
	equal(t, "the diff", gittest.Listed(r.Path, r.Diffs), "modify app/a +1 -0")

	// Up to here nothing of the repository's has run. A merge is asked for, and so is the person's own git.
	repo.Sh("rm -r .git/programs .git/hooks; mkdir .git/hooks; touch .git/programs; echo note >> app/a")
	refused(t, act(first, "merge"), worktree.CodeDirty, "app/a")
	repo.Sh(`git checkout -q app/a; echo note > note
		printf '#!/bin/sh\necho hooked >&2; exit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`)
	refused(t, act(first, "merge"), git.CodeFailed, "hooked")
	repo.Sh("rm .git/hooks/pre-commit")
	equal(t, "a fast-forward", act(first, "merge").Body, "")
	repo.Sh("rm note")
	refused(t, act(first, "merge"), agents.CodeInvalid, "already has")
	const everything = "git for-each-ref; git status --porcelain; cat app/*"
	before := repo.Quiet(everything)
	refused(t, act(second, "merge"), worktree.CodeConflict, "app/a")
	equal(t, "after a conflict", repo.Quiet(everything), before)
	if out, err := server.Run("worktree", "merge", third.ID[:8], "-m", "Add b"); err != nil {
		t.Fatal(out, err)
	}
	equal(t, "the base",
		repo.Quiet(
			"git status --porcelain; cat app/a app/b; git log --format=%s main^1 -1; git log --format=%s main^2 -1"),
		"one\nfirst\nb\nSome work\nAdd b")

	r = review(second)
	gittest.In(t, r.Path).Sh("echo more > more")
	refused(t, server.Do("POST", "/api/v1/worktrees/"+second.ID+"/discard", object{"version": r.Version}),
		worktree.CodeStale, "has changed")
	if out, err := server.Run("worktree", "discard", "fix-the-thing"); err == nil ||
		!strings.Contains(out, "ignored app/.env") {
		t.Errorf("a discard must name what is lost, and wait: %s", out)
	}
	server.Call("DELETE", "/api/v1/sessions/"+second.ID, nil, nil)
	equal(t, "a deleted session's work", gittest.Listed(r.Path, review(second).Diffs),
		"modify app/a +1 -1; add more +1 -0")
	repo.Sh("rm -r '" + review(third).Path + "'")
	for _, s := range []perchtest.Session{first, second, third} {
		equal(t, "a discard", act(s, "discard").Body, "")
	}
	equal(t, "what is left", repo.Quiet("git branch --format='%(refname)'; git worktree list | grep -c ."),
		"refs/heads/main\n1")
	equal(t, "archived", first.State().Archived, true)
}
