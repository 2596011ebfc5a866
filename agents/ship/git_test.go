package ship_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/digest"
	"perch/agents/git/gittest"
	"perch/agents/ship"
	"perch/node/nodetest/perchtest"
)

func TestACommitTakesWhatIsTickedThroughThePersonsHooks(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t, "echo one > a; echo one > 'b *'; echo one > gone; echo one > staged")
	hook(repo, "pre-commit", `! grep TODO a || { echo "a: Permission denied (publickey) is only my text"; exit 1; }`)
	w := start(t).session(object{"dir": repo.Dir})
	w.step(ship.Commit, "refused not_now")
	w.Run("run echo TODO > a")
	repo.Sh("echo two > 'b *'; echo new > 'b new'; git rm -q gone; echo two > staged; git add staged")

	const message = "-Fix `a` and $(b)\n\n# It's done"
	ticked := func() object { return object{"message": " " + message + "\r\n", "files": []string{"a", "b *", "gone"}} }
	w.step(ship.Commit, "refused stale_preview", object{"files": []string{"../elsewhere"}})
	w.step(ship.Commit, "refused stale_preview", object{"head": "0000"})
	w.step(ship.Commit, "hook_failed, then fix_hook", ticked())
	w.step(ship.FixHook, "then commit")
	holds(t, w.told(), "Do not change or bypass the hook", "is only my text")
	var draft ship.ShipDraft
	w.Call("GET", w.Path+"/ship/draft", nil, &draft)
	equal(t, "the message that is kept", draft.Message, message)

	repo.Sh("echo done > a")
	w.step(ship.Commit, "then commit", ticked())
	equal(t, "the commit", repo.Sh("git show --format=%B --name-only"), message+"\n\n\na\nb *\ngone")
	equal(t, "the rest", repo.Sh("git status --short"), "M  staged\n?? \"b new\"")
	holds(t, w.machine.cli("commit", w.ID[:8], "-m", "The rest"), "Nothing to commit")
	w.step(ship.Push, "refused invalid")
}

func TestASessionInAFolderCommitsOnlyThat(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t, "mkdir app; echo one > app/a; echo one > other")
	w := start(t).session(object{"dir": repo.Dir + "/app", "title": "tidy the app."})
	repo.Sh("echo two > app/a; echo two > other; git add other")
	w.step(ship.Commit, "then ")
	equal(t, "the commit", repo.Sh("git show --format=%s --name-only; git status --short"),
		"Tidy the app\n\napp/a\nM  other")
}

func TestNothingWaitsAtAHiddenPrompt(t *testing.T) {
	t.Parallel()
	// A socket's path must be short.
	keys, err := os.MkdirTemp("", "keys")
	check(t, err)
	vault := gittest.In(t, keys)
	t.Cleanup(func() { vault.Sh("gpgconf --homedir . --kill gpg-agent; rm -r " + keys) })
	vault.Sh(`printf '#!/bin/sh\ntouch %s/asked; sleep 600\n' "$PWD" > ask; chmod +x ask
		printf 'pinentry-program %s/ask\ns2k-count 65536\n' "$PWD" > gpg-agent.conf
		gpg -q --homedir "$PWD" --batch --passphrase secret --quick-gen-key tester@example.com ed25519 sign
		gpgconf --homedir "$PWD" --kill gpg-agent
		ssh-keygen -q -t ed25519 -N secret -f locked; ssh-keygen -q -t ed25519 -N '' -f open`)
	m := start(t, "GNUPGHOME="+keys, "SSH_ASKPASS="+keys+"/ask", "SSH_ASKPASS_REQUIRE=force",
		"GIT_ASKPASS="+keys+"/ask")
	repo := gittest.New(t, "echo one > a")
	hook(repo, "pre-commit", "cat")
	w := m.session(object{"dir": repo.Dir, "title": "Sign it"})

	repo.Sh("echo two > a; git config user.name ''")
	w.step(ship.Commit, "no_identity, then commit")
	repo.Sh("git config user.name Tester; git config commit.gpgSign true")
	repo.Sh("git config user.signingKey tester@example.com")
	w.step(ship.Commit, "key_locked, then commit")
	repo.Sh("git config gpg.format ssh; git config user.signingKey " + keys + "/locked")
	w.step(ship.Commit, "key_locked, then commit")
	repo.Sh("git config user.signingKey " + keys + "/open")
	w.step(ship.Commit, "then ")
	holds(t, repo.Sh("git cat-file commit HEAD"), "BEGIN SSH SIGNATURE")

	repo.Sh("git remote add origin " + standIn(t).Address().Remote("unknown", false))
	w.step(ship.Push, "remote_refused, then push")
	repo.Sh("git remote set-url origin http://127.0.0.1:" + perchtest.SteadyPort() + "/shop.git")
	w.step(ship.Push, "remote_unreachable, then push")
	equal(t, "what was asked", vault.Sh("ls asked 2>/dev/null || true"), "")
}

func TestAPushForcesOnlyOnRequestAndWithALease(t *testing.T) {
	t.Parallel()
	own, theirs := withOrigin(t)
	own.Sh("git config remote.origin.push '+refs/heads/*:refs/heads/*'")
	w := start(t).session(object{"dir": own.Dir})
	commit := func(f gittest.Folder, name string) { f.Sh("echo x > " + name + "; git add .; git commit -qm " + name) }
	commit(theirs, "theirs")
	theirs.Sh("git push -q")
	commit(own, "mine")

	w.step(ship.ForcePush, "refused not_now")
	w.step(ship.Push, "non_fast_forward, then pull")
	seen := w.status()
	equal(t, "what is in the way", seen.Incoming[0], "theirs")
	commit(theirs, "later")
	theirs.Sh("git push -q")
	w.step(ship.ForcePush, "refused stale_preview")
	w.step(ship.ForcePush, "non_fast_forward, then pull", object{"lease": seen.Pushed})
	w.step(ship.ForcePush, "refused stale_preview", object{"lease": seen.Pushed})
	w.step(ship.Pull, "then push")
	holds(t, w.machine.cli("push", w.ID), "All is committed and pushed")
	equal(t, "the remote", theirs.Sh("git pull -q; ls"), "a\nlater\nmine\ntheirs")

	own.Sh("git commit -q --amend -m Reworded")
	for range 2 {
		out, _ := w.machine.Run("push", w.ID, "--force-with-lease", seen.Pushed)
		holds(t, out, "has commits that this branch lacks", "Merge remote-tracking")
	}
	holds(t, w.machine.cli("push", w.ID, "--force-with-lease", w.status().Pushed[:8]), "All is committed and pushed")
	equal(t, "after a force", theirs.Sh("git fetch -q; git log -1 --format=%s origin/main"), "Reworded")

	commit(own, "checked")
	hook(own, "pre-push", "echo the tests fail; exit 1")
	w.step(ship.Push, "hook_failed, then fix_hook")
}

func TestAWorktreeIsUpdatedMergedPushedCleanedUpAndRenewed(t *testing.T) {
	t.Parallel()
	own, theirs := withOrigin(t)
	theirs.Sh("echo fresh > fresh; git add .; git commit -qm Fresh; git push -q")
	m := start(t)
	m.cli("project", own.Dir, "--copy", ".env", "--setup", "echo set >> .env", "--check", "test -f a")
	w := m.session(object{"dir": own.Dir, "worktree": object{}})
	state := w.Run("Please change the first line. Then stop; run echo mine > a; say **Changed** it.")
	equal(t, "its names", state.Title+" on "+state.Branch, "Change the first line on perch/change-first-line")
	equal(t, "its files", w.files.Sh("cat fresh .env"), "fresh\nKEY=1\nset")
	row := digest.Digest{Reply: "Changed it.", Added: 1, Removed: 1, Unseen: true, Stage: ship.Uncommitted}
	w.awaitDigest(row)
	w.Call("POST", w.Path+"/diff/looks", nil, nil)
	m.cli("check", w.ID, "--run")
	row.Unseen, row.Check = false, "passed"
	w.awaitDigest(row)

	w.step(ship.Update, "refused dirty_checkout")
	w.step(ship.Commit, "then push")
	own.Sh("echo yours > a; git commit -qam Yours; echo note > untracked")
	w.step(ship.MergeHere, "conflict, then update")
	w.step(ship.Update, "conflict, then resolve")
	w.step(ship.Commit, "refused not_now")
	w.step(ship.Abort, "then merge_here")
	w.step(ship.Update, "conflict, then resolve")
	equal(t, "the conflicts", slices.Equal(w.status().Conflicts, []string{"a"}), true)
	w.step(ship.Resolve, "then resolve")
	holds(t, w.told(), "Resolve the conflicts", "\na\n")
	w.files.Sh("echo both > a; echo private > notes")
	w.step(ship.Commit, "then commit")
	w.files.Sh("git status --short | grep -x '?? notes'; rm notes")

	hook(own, "post-merge", "echo ran > .git/hook-ran")
	w.step(ship.CleanUp, "refused not_now")
	w.step(ship.MergeHere, "then push_base")
	equal(t, "the base", own.Sh("cat a untracked .git/hook-ran"), "both\nnote\nran")
	theirs.Sh("git commit -q --allow-empty -m Meanwhile; git push -q")
	w.step(ship.PushBase, "non_fast_forward, then update")
	w.step(ship.Update, "then merge_here")
	w.step(ship.MergeHere, "then push_base")
	w.step(ship.PushBase, "then clean_up")
	out, _ := m.Run("ship", w.ID, "clean-up")
	holds(t, out, "also removes .env")
	equal(t, "what goes with it", w.status().Ignored[0], ".env")
	w.files.Sh("git init -q inside")
	w.step(ship.CleanUp, "refused not_now")
	w.files.Sh("rm -rf inside")
	theirs.Sh("git pull -q; echo later > later; git add .; git commit -qm Later; git push -q")
	w.Call("POST", w.Path+"/commands", object{"command": "sleep 600"}, nil)
	w.step(ship.CleanUp, "then ")
	equal(t, "what is left", own.Sh("git branch; git worktree list | grep -c .; cat later"), "* main\n1\nlater")
	equal(t, "archived", w.State().Archived, true)
	var list digest.DigestList
	w.Call("GET", "/api/v1/digests?archived=true", nil, &list)
	equal(t, "its row", list.Digests[w.ID].Stage, ship.Merged)

	state = w.Run("Add a second line, too. Now; run echo more >> a;")
	equal(t, "the new worktree", w.files.Sh("git branch --show-current; cat a later .env"),
		"perch/add-second-line-too\nboth\nmore\nlater\nKEY=1\nset")
	equal(t, "the session's branch", state.Branch, "perch/add-second-line-too")
	holds(t, w.told(), "Your earlier worktree was removed")
	equal(t, "the next step", w.status().Next, ship.Commit)
}

func TestAWorktreeSaysWhenItCouldNotFetch(t *testing.T) {
	t.Parallel()
	own, _ := withOrigin(t)
	m, ran := start(t), filepath.Join(t.TempDir(), "ran")
	for script, says := range map[string]string{
		"git config remote.origin.uploadPack 'touch " + ran + "; git-upload-pack'": "sets remote.origin.uploadpack",
		"git remote set-url origin " + t.TempDir():                                 "no such repository",
	} {
		own.Sh("git config --unset remote.origin.uploadPack || true; " + script)
		w := m.session(object{"dir": own.Dir, "worktree": object{}})
		w.Run("say one")
		w.Run("say two")
		notices := perchtest.Payloads[agents.Notice](w.Session)
		equal(t, "the notices", len(notices), 1)
		holds(t, notices[0].Detail, "main could not be fetched from origin", says)
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("the repository's own program ran")
	}
}

func TestAStepSurvivesTheServerAndRunsOnce(t *testing.T) {
	t.Parallel()
	m := start(t)
	own, _ := m.onForge(standIn(t), "shop")
	gate := filepath.Join(t.TempDir(), "gate")
	hook(own, "pre-push", "echo run >> "+gate+".runs; while [ ! -e "+gate+" ]; do sleep 0.05; done")
	w := m.session(object{"dir": own.Dir, "worktree": object{"branch": "tax"}})
	w.files.Sh("echo two > a")
	w.step(ship.Commit, "then push")
	keyed, request := w.With("Idempotency-Key", "open"), object{"step": ship.OpenPull, "title": "Add tax"}
	keyed.Call("POST", w.Path+"/ship", request, nil)
	perchtest.Await(t, "the hook", func() bool { return own.Sh("cat "+gate+".runs 2>/dev/null || true") != "" })
	w.step(ship.Push, "refused busy")

	m.Stop(syscall.SIGKILL)
	own.Sh("touch " + gate)
	m.Start()
	keyed.Call("POST", w.Path+"/ship", request, nil)
	equal(t, "the step", w.ended(), "then merge_pull")
	equal(t, "its title", w.status().Pull.Title, "Add tax")
	equal(t, "the runs", own.Sh("cat "+gate+".runs"), "run")
}

func TestAFileThatIsBeingUntrackedIsNeverCommitted(t *testing.T) {
	t.Parallel()
	own, _ := withOrigin(t)
	own.Sh("echo old > key; git add key; git commit -qm Key; git push -q")
	w := start(t).session(object{"dir": own.Dir})
	own.Sh("git rm -q --cached key; echo key >> .gitignore; echo secret > key; echo two > a; git add a; touch notes")
	w.step(ship.Commit, "refused invalid", object{"files": []string{"key", ".gitignore"}})
	w.step(ship.Commit, "then push", object{"files": []string{"key", ".gitignore", "a"}})
	equal(t, "the commit", own.Sh("git ls-tree --name-only HEAD; git status --short"), ".gitignore\na\n?? notes")
}

func TestAConflictWithNoMarkersIsStillOne(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t, `printf 'lock -merge\nwide conflict-marker-size=32\n' > .gitattributes; touch lock wide`)
	repo.Sh(`git switch -qc other; echo 1 | tee lock wide; git commit -qam Theirs; git switch -q main
		echo 2 | tee lock wide; git commit -qam Ours; git merge other || true`)
	w := start(t).session(object{"dir": repo.Dir})
	equal(t, "the conflicts", strings.Join(w.status().Conflicts, " "), "lock wide")
}

func TestASquashMergeElsewhereIsNoticedAndASubmodulesWorkIsKept(t *testing.T) {
	t.Parallel()
	own, theirs := withOrigin(t)
	library := gittest.New(t, "echo a > a")
	own.Sh("git -c protocol.file.allow=always submodule -q add '" + library.Dir + "' lib")
	own.Sh("git commit -qm Lib; git push -q")
	w := start(t).session(object{"dir": own.Dir, "worktree": object{"branch": "work"}})
	w.files.Sh("git -C lib -c user.name=T -c user.email=t@example.com revert --no-edit HEAD; echo two > a")
	w.step(ship.Commit, "then push")
	w.step(ship.Push, "then merge_here")
	theirs.Sh("git pull -q; git merge --squash origin/work; git commit -qm Squashed; git push -q origin main :work")
	equal(t, "the next step", w.status("refresh=true").Next, ship.CleanUp)
	w.step(ship.CleanUp, "refused dirty_checkout")
}

func TestUndoneWorkIsNotCalledPushed(t *testing.T) {
	t.Parallel()
	own, _ := withOrigin(t)
	w := start(t).session(object{"dir": own.Dir})
	w.Run("run echo two > a")
	w.awaitDigest(digest.Digest{Added: 1, Removed: 1, Unseen: true, Stage: ship.Uncommitted})
	w.machine.cli("undo", w.ID, "--yes")
	w.awaitDigest(digest.Digest{Added: 1, Removed: 1, Unseen: true})
}
