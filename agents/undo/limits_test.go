package undo_test

import (
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/git/gittest"
	"perch/agents/undo"
	"perch/node/nodetest/perchtest"
)

func yolo(server *perchtest.Server, dir string) perchtest.Session {
	return server.NewSession(object{"dir": dir, "mode": "yolo"})
}

func TestNothingOutsideTheSessionsFoldersIsReadOrTouched(t *testing.T) {
	t.Parallel()
	server := withFake(t)
	home, extra := gittest.In(t, server.Home), plain(t, "echo a > a")
	home.Sh("git init -q; mkdir -p notes .aws; echo old key > .aws/credentials")
	s := server.NewSession(object{"dir": home.Dir + "/notes", "mode": "yolo"})
	s.Change(object{"extra_dirs": []string{extra.Dir}})
	s.Run("run echo note > note && echo b >> " + extra.Dir +
		"/a && echo new key > ../.aws/credentials; put ../beside text")
	changed := awaitChanges(s, 1)[0]
	equal(t, "how many files", len(changed.Diffs)+len(changed.Apart), 2)
	says(t, "what is lost", remarks(home.Dir, changed.Lost), "beside: edited outside the session's folders")
	undoLast(server, s)
	equal(t, "the empty folder stays", home.Sh("ls -A notes; cat .aws/credentials; head -1 beside"), "new key\ntext")
	equal(t, "the added folder", extra.Sh("cat a"), "a")

	atHome := yolo(server, home.Dir)
	atHome.Run("run echo newer key > .aws/credentials && echo list > todo")
	equal(t, "in the home folder", gittest.Listed(home.Dir, awaitChanges(atHome, 1)[0].Diffs), "add todo +1 -0")
	equal(t, "a key was copied", holds(server, "old key\n") || holds(server, "new key\n") ||
		holds(server, "newer key\n"), false)
}

func TestIgnoringAFileHidesNoChange(t *testing.T) {
	t.Parallel()
	server := withFake(t)
	repo := gittest.New(t, "printf '.env\\nout/\\n' > .gitignore; mkdir out; echo o > out/o; echo KEY=1 > .env")
	repo.Sh("mkdir notes; echo mine > draft; echo mine > notes/a")
	before, s := repo.Files(), yolo(server, repo.Dir)
	s.Run(`run echo agent | tee draft > notes/a && printf 'draft\nnotes/\n' > .gitignore`)
	undoLast(server, s)
	equal(t, "after the undo", repo.Files(), before)

	s.Run("put kept text")
	s.Run("run rm .env out/o")
	out, err := server.Run("undo", s.ID, "--yes")
	says(t, "the refusal", out, "Turn 3 cannot be undone", ".env (deleted", "out (changed")
	equal(t, "it failed", err != nil, true)
	equal(t, "the turn before", repo.Sh("head -1 kept"), "text")
}

func TestAnOnlyCopyIsNotRemoved(t *testing.T) {
	t.Parallel()
	server := withFake(t)
	repo := gittest.New(t,
		"echo .env > .gitignore; echo KEY=1 > .env; mkdir src; echo a > src/a; touch -t 202001010000 .env src/a")
	s := yolo(server, repo.Dir)
	s.Run("run mv .env env.txt && mv src lib")
	says(t, "the result", undoLast(server, s), "env.txt (moved or unpacked here")
	equal(t, "the files", repo.Sh("echo *; cat env.txt src/a"), "env.txt src\nKEY=1\na")
}

func TestAnyFileCanBeTickedOrUnticked(t *testing.T) {
	t.Parallel()
	server, dir := withFake(t), plain(t, "mkdir tree; echo leaf > tree/leaf; echo file > flat; chmod 755 .")
	s := server.NewSession(object{"dir": dir.Dir})
	s.Send(`run mkdir -p new/deep && touch a b new/deep/c "$(printf 'odd\377')" && rm -r tree flat && touch tree && ` +
		`mkdir flat && touch flat/d && chmod 700 .`)
	ask := s.AwaitAsk()
	dir.Sh("echo mine > mine")
	s.Answer(ask, agents.Answer{Allow: true})
	awaitChanges(s, 1)
	dir.Sh("echo mine > flat/mine")

	path, preview := lastChange(s)
	equal(t, "apart", len(preview.Apart), 2)
	equal(t, "a folder with a person's file", preview.Apart[0].Reason, "something else is in its way")
	post := func(field, name string) perchtest.Response {
		return server.Do("POST", path, object{"version": preview.Version, field: []string{dir.Dir + "/" + name}})
	}
	refused(t, post("include", "flat"), undo.CodeConflict, "flat/mine")
	refused(t, post("exclude", "tree"), undo.CodeConflict, "tree is in the way")
	refused(t, post("exclude", "typo"), agents.CodeInvalid, "typo")
	dir.Sh("echo more >> mine")
	refused(t, post("include", "mine"), undo.CodeStale, "since the preview")

	end := dir.Files()
	undoLast(server, s, "--exclude", "b", "--exclude", "odd\uFFFD", "--include", "mine")
	equal(t, "the files", dir.Sh("LC_ALL=C; ls -q; ls flat; cat tree/leaf; ls -ld . | cut -c1-10"),
		"b\nflat\nodd?\ntree\nmine\nleaf\ndrwxr-xr-x")
	undoLast(server, s)
	equal(t, "after reversing it", dir.Files(), end)
}

func TestAHugeFolderIsNamedAndNotCopied(t *testing.T) {
	t.Parallel()
	server := withFake(t)
	dir := plain(t,
		"for n in $(seq 30); do dd if=/dev/null of=$n bs=1 seek=10000000 2>/dev/null; done; echo small > small")
	s := yolo(server, dir.Dir)
	s.Run("say hello")
	s.Run("run rm small")
	notices := perchtest.Payloads[agents.Notice](s)
	if len(notices) != 1 || !strings.Contains(notices[0].Detail, "256 MiB") {
		t.Errorf("want one notice that names the limit, got %+v", notices)
	}
	out, _ := server.Run("undo", s.ID, "--yes")
	says(t, "the refusal", out, "Turn 2 cannot be undone", "too large")
	equal(t, "a file was copied", holds(server, "small\n"), false)
}

func TestDeletingSessionsErasesTheirSnapshots(t *testing.T) {
	t.Parallel()
	server, dir := withFake(t), plain(t, "echo 0 > data")
	var all []perchtest.Session
	for _, version := range []string{"1", "2", "3", "4"} {
		s := yolo(server, dir.Dir)
		s.Run("put data " + version)
		awaitChanges(s, 1)
		all = append(all, s)
	}
	dir.Sh("echo by hand > data")
	for _, s := range all[1:] {
		server.Call("DELETE", s.Path, nil, nil)
	}
	perchtest.Await(t, "their content to go", func() bool {
		return !holds(server, "2\n") && !holds(server, "3\n") && !holds(server, "4\n")
	})
	undoLast(server, all[0], "--include", "data")
	equal(t, "the session that stays", dir.Sh("cat data"), "0")
}

func TestARestoreSweepsNoSnapshot(t *testing.T) {
	t.Parallel()
	server, dir, backups := withFake(t), plain(t, "echo first > a"), t.TempDir()
	run := func(args ...string) {
		t.Helper()
		if out, err := server.Run(args...); err != nil {
			t.Fatal(out, err)
		}
	}
	restore := func(name string) {
		server.Stop(syscall.SIGINT)
		run("restore", backups+name)
		server.Start()
	}
	old := yolo(server, dir.Dir)
	old.Run("put a second")
	awaitChanges(old, 1)
	run("backup", backups+"/older.db")
	newer := yolo(server, dir.Dir)
	newer.Run("put a third")
	awaitChanges(newer, 1)
	run("backup", backups+"/newer.db")

	restore("/older.db")
	server.Call("DELETE", old.Path, nil, nil)
	perchtest.Await(t, "the deleted session's snapshot to go", func() bool { return !holds(server, "first\n") })
	restore("/newer.db")
	undoLast(server, newer)
	equal(t, "the newer turn, undone", dir.Sh("cat a"), "second")
}
