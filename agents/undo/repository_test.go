package undo_test

import (
	"fmt"
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/agenttest/fake"
	"perch/agents/git/gittest"
	"perch/agents/undo"
	"perch/node/nodetest/perchtest"
)

func TestACommandsChangesAreListedAndUndone(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t,
		`printf 'one\r\ntwo\r\n' > crlf; echo '* text=auto' > .gitattributes; printf '.env\n*.pyc\nout/\n' > .gitignore
		mkdir dir cache out; echo a > dir/a; echo b > tool; echo c > other
		echo KEY=1 > .env; echo x > cache/x.pyc; echo o > out/o`)
	repo.Sh(
		`echo stashed >> other; git stash -q; echo staged >> other; git add other; echo mine > untracked; head -c 11000000 /dev/zero > large`)
	repo.Watch()
	const private = `find .git -type f -exec cksum {} + | sort`
	server := perchtest.Start(t,
		perchtest.Options{Env: append(agenttest.Start(t).Claude(t), "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS=1")})
	s := server.NewSession(object{"dir": repo.Dir, "mode": "yolo"})
	start, gitBefore := repo.Files(), repo.Sh(private)

	s.Send(
		command(
			`printf 'one\r\n2\r\n' > crlf; rm -r dir untracked; ln -s /tmp dir; chmod +x tool; echo new > 'cache/ä "b"'; printf '*.pyc\nout/\n' > .gitignore`))
	s.Send(command(`echo later >> crlf; echo second > second`))
	events := awaitChanges(s, 2)
	equal(t, "the first turn", gittest.Listed(repo.Dir, events[0].Diffs),
		`modify .gitignore +0 -1; add cache/ä "b" +1 -0; modify crlf +1 -1; add dir +1 -0; delete dir/a +0 -1; modify tool +0 -0; delete untracked +0 -1`)
	equal(t, "the queued turn", gittest.Listed(repo.Dir, events[1].Diffs), "modify crlf +1 -0; add second +1 -0")
	equal(t, "its patch", events[1].Diffs[1].Patch.Text, "@@ -0,0 +1 @@\n+second\n")
	s.AwaitRest()

	// Deleting another session frees what it alone needed, and nothing that the undos below do.
	repo.Sh("echo passing > passing")
	stored := func() bool { return holds(server, "passing\n") }
	other := server.NewSession(object{"dir": repo.Dir, "mode": "yolo", "prompt": command("rm passing")})
	awaitChanges(other, 1)
	equal(t, "the other session's file is kept", stored(), true)
	server.Call("DELETE", "/api/v1/sessions/"+other.ID, nil, nil)
	perchtest.Await(t, "its snapshot to go", func() bool { return !stored() })

	var list undo.ChangeList
	server.Call("GET", "/api/v1/sessions/"+s.ID+"/changes", nil, &list)
	path := fmt.Sprintf("/api/v1/changes/%d/undo", list.Changes[0].ID)
	var preview undo.UndoPreview
	server.Call("GET", path, nil, &preview)
	equal(t, "the preview", gittest.Listed(repo.Dir, preview.Diffs),
		`modify .gitignore +1 -0; delete cache/ä "b" +0 -1; delete dir +0 -1; add dir/a +1 -0; modify tool +0 -0; add untracked +1 -0`)
	equal(t, "changed since", strings.Join(preview.Later, " "), repo.Dir+"/crlf")

	repo.Sh(`echo by hand >> tool`)
	end := repo.Files()
	refused(t, server.Do("POST", path, object{"version": preview.Version}), undo.CodeStale, "since the preview")
	undoWith := func(args ...string) {
		t.Helper()
		if out, err := server.Run(append([]string{"undo", s.ID}, args...)...); err != nil {
			t.Fatal(out, err)
		}
	}
	undoWith("--turn", "1")
	equal(t, "after a refusal and a preview", repo.Files(), end)
	undoWith("--turn", "1", "--yes")
	equal(t, "later work", repo.Sh("cat second; tail -qn1 crlf tool"), "second\nlater\nby hand")
	undoWith("--yes")
	equal(t, "after undoing the undo", repo.Files(), end)
	undoWith("--turn", "2", "--yes")
	undoWith("--turn", "1", "--yes", "--include", "tool")
	equal(t, "after undoing both", repo.Files(), start)
	equal(t, "the person's .git", repo.Sh(private), gitBefore)

	server.Call("DELETE", "/api/v1/sessions/"+s.ID, nil, nil)
	perchtest.Await(t, "the snapshots to go", func() bool { return len(kept(server)) == 0 })
}

func TestABrokenRepositoryFailsNoTurn(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t, "echo a > a")
	repo.Sh("echo nonsense > .git/index")
	s := perchtest.Start(t, perchtest.Options{Env: fake.New(t).Env()}).NewSession(object{"dir": repo.Dir})
	s.Run("say one")
	s.Run("say two")
	notices := perchtest.Payloads[agents.Notice](s)
	if len(notices) != 1 || notices[0].Code != "no_snapshot" {
		t.Errorf("want one notice of the missing snapshot, got %+v", notices)
	}
}
