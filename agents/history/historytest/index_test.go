package historytest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/history"
	"perch/node/nodetest/perchtest"
)

func TestOnlyTheLiveBranchIsShownAndFound(t *testing.T) {
	s := perchtest.Start(t, perchtest.Options{})
	repository := filepath.Join(s.Home, "code", "shop")
	check(t, os.MkdirAll(filepath.Join(repository, ".git", "objects"), 0o700))
	check(t, os.MkdirAll(filepath.Join(repository, ".git", "refs"), 0o700))
	check(t, os.WriteFile(filepath.Join(repository, ".git", "HEAD"), []byte("ref: refs/heads/main\n"), 0o600))
	w, want := &writer{dir: filepath.Dir(repository)}, []string{"first"}
	kept := w.turn("first", `The café's foo-bar flag says "don't panic" 在数据库里 🙂`)
	w.turn("abandoned", "abandoned")
	w.last, w.dir = kept, repository
	for i := range 100 {
		want = append(want, fmt.Sprint("turn", i))
		w.turn(want[i+1], "fine")
	}
	w.WriteString("not json\n{\"type\":\"from-the-future\"}\n")
	w.line("user", "summary", object{"isCompactSummary": true})
	w.line("user", "<loop-iteration n=\"2\">again</loop-iteration>", nil)
	w.line("user", "<local-command-stdout>ok</local-command-stdout>", nil)
	w.command(strings.Repeat("é\"\n", 1<<20))
	w.WriteString(`{"type":"user","message":{"content":"tor`)
	path := w.flush(s, t, "one")

	listed := recent(s)
	equal(t, "the listing", []any{len(listed), listed[0].Title, listed[0].Dir, listed[0].Repository},
		[]any{1, "first", filepath.Dir(repository), repository})
	p := page(s, "one", "")
	events := p.Events
	for p.More {
		p = page(s, "one", fmt.Sprint("before=", events[0].Seq))
		events = append(p.Events, events...)
	}
	equal(t, "paging back", prompts(t, events), want)
	output, _ := events[len(events)-2].Payload()
	if blob := s.Do("GET", historyPath+"one/blobs/"+output.(*agents.ToolFinished).Output.Blob,
		nil); !bytes.HasSuffix([]byte(blob.Body), []byte("[cut]")) {
		t.Errorf("the huge output is %.100s", blob.Body)
	}

	for query, count := range map[string]int{
		"CAFE": 1, "cafe\u0301": 1, "foo-bar": 1, "bar-foo": 0, `"don't panic"`: 1, `"panic don't"`: 0, `"flag`: 1,
		"数据": 1, "据数": 0, "🙂": 1, "pani": 1, "flag NOT": 0, "flag OR fine": 0, "text:flag": 0, "(*)": 0, "": 0,
		"abandoned": 0, "summary": 0, "again": 0, "fine": 50,
	} {
		equal(t, "hits for "+query, len(search(s, query)), count)
	}
	hit := search(s, "数据")[0]
	equal(t, "the match", hit.Match, "数据")
	forward := events[:2]
	for p.More = true; p.More; forward = slices.Concat(forward, p.Events) {
		p = page(s, "one", fmt.Sprint("after=", forward[len(forward)-1].Seq))
	}
	if !slices.EqualFunc(forward, events, func(a, b agents.Event) bool { return a.Seq == b.Seq }) ||
		forward[2].Seq != hit.Seq {
		t.Errorf("paging forward gave %d events, and back %d; the hit is at %d", len(forward), len(events), hit.Seq)
	}

	w.WriteString("n no more\"}}\n")
	w.flush(s, t, "one")
	equal(t, "hits once a torn line is whole", len(search(s, "torn")), 1)
	s.Restart(syscall.SIGKILL)
	moved := filepath.Join(s.Home, ".claude", "projects", "moved")
	check(t, os.Rename(filepath.Dir(path), moved))
	equal(t, "hits after a crash and a move", len(search(s, "cafe")), 1)
	w.turn("shrunk", "yes")
	check(t, os.WriteFile(filepath.Join(moved, "one.jsonl"), []byte(w.String()), 0o600))
	equal(t, "hits after it shrank", []int{len(search(s, "cafe")), len(search(s, "shrunk"))}, []int{0, 1})
	check(t, os.RemoveAll(moved))
	equal(t, "after it vanished", []int{len(recent(s)), len(search(s, "shrunk"))}, []int{0, 0})
}

func TestADeletedSessionLeavesNoTextBehind(t *testing.T) {
	s := perchtest.Start(t, perchtest.Options{})
	w := &writer{dir: s.Home}
	w.turn("xylophonist", "zygomorphic")
	path := w.flush(s, t, "secret")
	w.turn("another", "stays")
	w.flush(s, t, "other")
	equal(t, "hits before", len(search(s, "zygomorphic")), 1)
	adopted := made(s, historyPath+"secret/continue", nil)
	equal(t, "continuing twice", made(s, historyPath+"secret/continue", nil).ID, adopted.ID)
	if hits := search(s, "zygomorphic"); len(hits) != 1 || hits[0].Session != adopted.ID {
		t.Errorf("the session's hits are %+v", hits)
	}
	s.Call("DELETE", adopted.Path, nil, nil)
	equal(t, "after the deletion", []int{len(search(s, "zygomorphic")), len(search(s, "stays")), len(recent(s))},
		[]int{0, 1, 1})
	files, _ := filepath.Glob(filepath.Join(s.Data, "history.db*"))
	s.Stop(syscall.SIGTERM)
	for _, file := range files {
		if data, _ := os.ReadFile(file); bytes.Contains(data, []byte("ygomorphic")) ||
			bytes.Contains(data, []byte("ylophonist")) {
			t.Errorf("%s still has the text", file)
		}
	}
	check(t, os.WriteFile(files[0], []byte("damaged"), 0o600))
	s.Start()
	equal(t, "after a rebuild", []int{len(search(s, "zygomorphic")), len(search(s, "stays")), len(recent(s))},
		[]int{0, 1, 1})
	_, err := os.Stat(path)
	check(t, err)
}

func TestAnotherAccountsConversationResumesThere(t *testing.T) {
	s := perchtest.Start(t, perchtest.Options{Env: []string{"CLAUDE_BIN=/bin/echo"}})
	w := &writer{dir: filepath.Join(s.Home, "it's here")}
	w.turn("hello", "hi")
	w.flush(s, t, "theirs")
	work := filepath.Join(s.Home, "work")
	check(t, os.MkdirAll(w.dir, 0o700))
	check(t, os.Rename(filepath.Join(s.Home, ".claude"), work))
	s.Call("POST", "/api/v1/accounts", object{"agent": "claude-code", "name": "work", "dir": work}, nil)
	equal(t, "its account", recent(s)[0].Account, "work")
	equal(t, "its session's", made(s, historyPath+"theirs/continue", nil).State().Spec.Account, "work")
	if line := cli[history.TerminalCommand](s, "resume", "theirs").Line; !strings.Contains(line,
		`it'\''s here' && env -u`) || !strings.Contains(line, "CLAUDE_CONFIG_DIR="+work) {
		t.Errorf("the command is %s", line)
	}
	out, err := s.Run("resume", "theirs")
	check(t, err)
	equal(t, "what perch resume ran", strings.TrimSpace(out), "--resume theirs")
}
