package channel

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCodesExpireAndPairingsEndWithTheirBot(t *testing.T) {
	ctx := t.Context()
	db, err := store.Open(ctx, filepath.Join(t.TempDir(), "perch.db"))
	must(t, err)
	defer db.Close()
	r, err := OpenRoster(ctx, db, "chat", "first")
	must(t, err)
	knock := func(id string) string {
		code, err := r.Knock(ctx, id, "Someone")
		must(t, err)
		return code
	}
	old := knock("1")
	if _, err := r.Enter(ctx, "room", "1"); knock("1") != old || !errors.Is(err, store.ErrNotFound) {
		t.Errorf("the code changed, or a stranger opened a chat: %v", err)
	}
	must(t, db.Exec(ctx, `UPDATE channel_people SET at = at - 3600000`))
	if _, err := r.Approve(ctx, old); err == nil {
		t.Error("an hour-old code was approved")
	}
	code := knock("1")
	_, err = r.Approve(ctx, " "+strings.ToLower(code[:3]+"-"+code[3:])+"\n")
	must(t, err)
	chat, err := r.Enter(ctx, "room", "1")
	must(t, err)
	for i := range 2 * maxWaiting {
		knock("flood" + strconv.Itoa(i))
	}
	people, err := r.People(ctx)
	if paired, _ := r.Paired(ctx, "1"); !paired || len(people) != maxWaiting+1 {
		t.Errorf("after a flood: paired %v, %d people, %v", paired, len(people), err)
	}

	r, err = OpenRoster(ctx, db, "chat", "second")
	must(t, err)
	if _, err := r.Chat(ctx, chat.ID); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("the chat outlived its bot: %v", err)
	}
}

func TestOnlyOrdinaryFilesOfTheFolderLeave(t *testing.T) {
	top := t.TempDir()
	home := top + "/home"
	t.Setenv("HOME", home)
	for _, name := range []string{
		"../outside", "my notes", ".claude/login", ".claude.json", ".claude.json.backup", ".perch/local-token",
		".perch/worktrees/w/code",
	} {
		must(t, os.MkdirAll(filepath.Dir(home+"/"+name), 0o700))
		must(t, os.WriteFile(filepath.Join(home, name), []byte("content"), 0o600))
	}
	must(t, errors.Join(os.Symlink("../outside", home+"/out"), os.Symlink(".claude", home+"/in"),
		os.Symlink("my notes", home+"/alias"),
		os.Symlink(home+"/.perch", top+"/data"), syscall.Mkfifo(home+"/pipe", 0o600),
		os.WriteFile(home+"/large", make([]byte, 11), 0o600)))
	private := PrivateFolders{top + "/data", []string{home + "/.claude"}}
	for _, c := range [][3]string{
		{"", "my notes", "content"}, {"", "~/alias", "content"}, {"/.perch/worktrees/w", "code", "content"},
		{"", "../outside", "outside"}, {"", "out", "outside"}, {"", top + "/outside", "outside"},
		{"/.perch/worktrees/w", "../../local-token", "outside"}, {"", "in/login", "never"}, {
			"", ".claude.json", "never",
		}, {"", ".claude.json.backup", "never"}, {"", ".perch/local-token", "never"},
		{"/.perch", "local-token", "never"}, {"", "pipe", "ordinary"}, {"", ".", "ordinary"},
		{"", "large", "too large"}, {"", "absent", "no such file"},
	} {
		got, err := private.Read(home+c[0], c[1], 10)
		if err != nil {
			got = []byte(err.Error())
		}
		if !strings.Contains(string(got), c[2]) {
			t.Errorf("%s in ~%s: got %q, want %q", c[1], c[0], got, c[2])
		}
	}
}

func TestOnlyDetailLetsOutWhatToolsHandle(t *testing.T) {
	secret := agents.Text{Text: "canary"}
	call := agents.ToolCall{
		Name: "cat canary", Kind: agents.ToolExecute, Title: "canary", Input: secret, Command: &secret,
		Diffs: []agents.Diff{{Path: "canary", Patch: secret}},
	}
	for _, p := range []Policy{{false}, {true}} {
		request := func(ask agents.Ask) string {
			text, _ := p.Request(ask, func(text agents.Text) string { return text.Text })
			return text
		}
		for i, text := range []string{
			p.Call(call), p.Result(agents.ToolFinished{Output: secret}),
			p.Trouble(agents.Problem{Code: agents.CodeAgentExited, Detail: "canary"}),
			request(agents.Ask{Type: agents.AskTool, Call: &call, Reason: "canary"}),
			request(agents.Ask{Type: agents.AskTrust, Files: []string{"canary"}}),
			p.AlwaysAllows(agents.Ask{Always: []agents.Allowance{{Prefix: "canary"}}}),
		} {
			if strings.Contains(text, "canary") != p.Detail {
				t.Errorf("%+v, text %d: %q", p, i, text)
			}
		}
	}
}

func TestARequestHidesNoCharacter(t *testing.T) {
	const command, want = "ls \u202e# a\u200b\rb", `ls \u202e# a\u200b\u000db`
	p, whole := Policy{Detail: true}, func(text agents.Text) string { return text.Text }
	call, _ := p.Request(agents.Ask{Type: agents.AskTool, Call: &agents.ToolCall{Command: &agents.Text{Text: command}}},
		whole)
	files, _ := p.Request(agents.Ask{Type: agents.AskTrust, Files: []string{command}}, whole)
	if always := p.AlwaysAllows(agents.Ask{Always: []agents.Allowance{{Command: command}}}); call != "$ "+want ||
		files != want || always != "exactly "+want {
		t.Errorf("got %q, %q and %q", call, files, always)
	}
}
