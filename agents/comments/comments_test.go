package comments_test

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest/fake"
	"perch/agents/agenttest/isolate"
	"perch/agents/comments"
	"perch/agents/git/gittest"
	"perch/node/nodetest/perchtest"
	"perch/store"
)

func TestMain(m *testing.M) { isolate.Main(m) }

type object = map[string]any

type scene struct {
	*testing.T
	server *perchtest.Server
	files  gittest.Folder
	s      perchtest.Session
	path   string
}

func newScene(t *testing.T, script string) scene {
	t.Parallel()
	r := scene{T: t, files: gittest.In(t, t.TempDir())}
	r.files.Sh(script)
	r.server = perchtest.Start(t, perchtest.Options{Env: fake.New(t).Env()})
	r.s = r.server.NewSession(object{"dir": r.files.Dir})
	r.path = r.s.Path + "/comments"
	return r
}

func (r scene) add(fields object) { r.s.Call("POST", r.path, fields, nil) }

func (r scene) perch(verb string, args ...string) string {
	r.Helper()
	out, err := r.server.Run(append([]string{"comments", verb, r.s.ID}, args...)...)
	if err != nil {
		r.Fatal(out, err)
	}
	return out
}

func (r scene) expect(want ...string) []comments.LineComment {
	r.Helper()
	var list comments.CommentList
	r.s.Call("GET", r.path, nil, &list)
	var got []string
	for _, c := range list.Comments {
		got = append(got, strings.Join(append([]string{c.Place(), c.State, c.Lines}, c.Now...), " "))
	}
	if got, want := strings.Join(got, "\n"), strings.Join(want, "\n"); got != want {
		r.Fatalf("got\n%s\nwant\n%s", got, want)
	}
	return list.Comments
}

func TestCommentsFollowTheirLinesAndAreSentOnce(t *testing.T) {
	r := newScene(t, "seq 9 > a.txt; printf 'x\\r\\n```\\r\\ncaf\\351\\r\\n' > b.md; echo one > c.txt")
	r.perch("add", r.files.Dir+"/a.txt:3-4", "Merge", "these")
	r.add(object{"path": "b.md", "line": 2, "quote": []string{"```", "caf\ufffd"}, "text": " Close it\r\n"})
	r.add(object{"path": "c.txt", "line": 2, "quote": []string{"two"}, "removed": true, "at": 2, "text": "Keep it"})
	r.files.Sh("(echo top; seq 9) > a.txt")
	// The reader's diff is from before that edit.
	r.add(object{"path": "./a.txt", "line": 8, "quote": []string{"8"}, "text": "Why?"})
	r.server.Restart(syscall.SIGKILL)
	r.expect("a.txt:4-5 draft same", "a.txt:9 draft same", "b.md:2-3 draft same", "c.txt:1 draft same")

	r.files.Sh("(echo top; seq 9 | sed s/8/eight/) > a.txt")
	var taps sync.WaitGroup
	for range 3 {
		taps.Go(func() { r.s.Do("POST", r.path+"/send", object{"note": "Thanks."}) })
	}
	taps.Wait()
	r.s.AwaitRest()
	want := "I have 4 comments on the code. Please address each one.\n\n" +
		"1. a.txt:4-5\n```\n3\n4\n```\nMerge these\n\n" +
		"2. a.txt:9 (these lines have changed since I read them)\n```\n8\n```\nWhy?\n\n" +
		"3. b.md:2-3\n````\n```\ncaf\ufffd\n````\nClose it\n\n" +
		"4. c.txt:1 (these lines were removed here)\n```\ntwo\n```\nKeep it\n\nThanks."
	if queued := perchtest.Payloads[agents.PromptQueued](r.s); len(queued) != 1 || queued[0].Prompt.Text.Text != want {
		t.Fatalf("the prompts: %+v", queued)
	}
	r.expect("a.txt:4-5 sent same", "a.txt:9 sent same", "b.md:2-3 sent same", "c.txt:1 sent same")

	r.files.Sh("printf '%s\\n' top 1 2 34 5 6 7 eight 9 > a.txt; rm b.md; echo two >> c.txt")
	all := r.expect("a.txt:4 sent changed 34", "a.txt:8 sent same", "b.md:1 sent gone", "c.txt:2 sent changed two")
	r.s.Call("PUT", r.path+"/"+all[0].ID, object{"text": "Add them instead"}, nil)
	if out := r.perch("clear"); !strings.Contains(out, "a.txt:4  draft, lines unchanged\n    Add them instead") {
		t.Errorf("the command printed %q", out)
	}
	if quote := r.expect("a.txt:4 draft same")[0].Quote; fmt.Sprint(quote) != "[34]" {
		t.Errorf("a reopened comment quotes %q", quote)
	}

	r.s.Send("ask first")
	r.s.AwaitAsk()
	r.perch("send")
	r.expect("a.txt:4 queued same")
	r.s.Call("POST", r.s.Path+"/stop", nil, nil)
	r.perch("clear")
	r.expect("a.txt:4 withdrawn same")
	r.perch("rm", all[0].ID[:6])
	r.expect()
}

func TestASendingThatWasCutOffIsSettledByItsKey(t *testing.T) {
	r := newScene(t, "seq 3 > a.txt")
	r.add(object{"path": "a.txt", "line": 1, "text": "Queued before the crash"})
	r.add(object{"path": "a.txt", "line": 2, "text": "Never queued"})
	r.s.With("Idempotency-Key", "reached").Call("POST", r.s.Path+"/prompts", object{"text": "say Done."}, nil)
	r.s.AwaitRest()
	r.server.Stop(syscall.SIGINT)
	db, err := store.Open(t.Context(), r.server.Data+"/perch.db")
	if err != nil {
		t.Fatal(err)
	}
	var records []object
	if _, err := db.Setting(t.Context(), r.s.ID, "review:comments", &records); err != nil {
		t.Fatal(err)
	}
	records[0]["sending"], records[1]["sending"] = "reached", "lost"
	if err := errors.Join(db.SetSetting(t.Context(), r.s.ID, "review:comments", records), db.Close()); err != nil {
		t.Fatal(err)
	}
	r.server.Start()
	r.expect("a.txt:1 sent same", "a.txt:2 draft same")
}

func TestBadCommentsAreRefusedByName(t *testing.T) {
	decoy := gittest.In(t, t.TempDir())
	decoy.Sh("echo secret > key")
	r := newScene(t, "seq 3 > a.txt; seq 200001 > long; mkfifo pipe; ln -s '"+decoy.Dir+"/key' link")
	for _, c := range []struct {
		fields object
		says   string
	}{
		{object{"text": " \n"}, "is empty"},
		{object{"line": 4}, "has no line 4"},
		{object{"line": 3, "end_line": 2}, "comes before"},
		{object{"removed": true}, "needs their text"},
		{object{"path": "b.txt"}, "no file b.txt"},
		{object{"path": "long"}, "200,000 lines"},
		{object{"path": "pipe"}, "not an ordinary file"},
		{object{"path": "link"}, "not in this session's folders"},
		{object{"path": decoy.Dir + "/key"}, "not in this session's folders"},
	} {
		fields := object{"path": "a.txt", "line": 1, "text": "Why?"}
		maps.Copy(fields, c.fields)
		if got := r.s.Do("POST", r.path, fields); got.Status/100 != 4 || !strings.Contains(got.Body, c.says) {
			t.Errorf("%v: %d %s", c.fields, got.Status, got.Body)
		}
	}
	r.add(object{"path": "a.txt", "line": 1, "text": "Why?"})
	r.files.Sh("rm a.txt; mv link a.txt")
	r.expect("a.txt:1 draft unknown")

	above := r.server.NewSession(object{"dir": filepath.Dir(r.server.Data)})
	gittest.In(t, r.server.Data).Sh("echo secret > decoy")
	got := above.Do("POST", above.Path+"/comments", object{"path": r.server.Data + "/decoy", "line": 1, "text": "Why?"})
	if got.Status != 404 {
		t.Errorf("in perch's own folder: %d %s", got.Status, got.Body)
	}
}
