package account_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/node/nodetest/perchtest"
)

func putFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
}

func wantFile(t *testing.T, path, content, when string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != content {
		t.Errorf("%s, %s holds %q (%v)", when, filepath.Base(path), got, err)
	}
}

func TestTheRealAgentsKeepTheirLoginThroughASignInThatFails(t *testing.T) {
	t.Parallel()
	model := agenttest.Start(t)
	env := append(append(model.Claude(t), model.Codex(t)...), model.OpenCode(t)...)
	server := perchtest.Start(t, perchtest.Options{Env: env})
	for _, c := range []struct{ agent, file, login, method string }{
		{"codex", "auth.json", `{"auth_mode":"apikey","OPENAI_API_KEY":"dummy"}`, "browser"},
		{"claude-code", ".credentials.json", `{"claudeAiOauth":{"accessToken":"dummy","refreshToken":"dummy",` +
			`"expiresAt":4102444800000,"scopes":["user:inference"]}}`, "subscription"},
		{"opencode", "auth.json", `{"anthropic":{"type":"api","key":"dummy"}}`, ""},
	} {
		file, path := filepath.Join(find(server, c.agent, "default").Dir, c.file), route+"/"+c.agent+"/default/login"
		putFile(t, file, c.login)
		if c.method != "" {
			server.Call("POST", path, object{"method": c.method}, nil)
			awaitLogin(server, c.agent, "default", "waiting")
			wantFile(t, file, c.login, c.agent+" waits")
			server.Call("POST", path+"/code", object{"text": "no-good"}, nil)
			awaitLogin(server, c.agent, "default", "failed")
			server.Call("DELETE", path, nil, nil)
		} else {
			terminal := server.Command(t.Context(), "account", "login", "default", "--agent", c.agent)
			terminal.Stdin = strings.NewReader("\x03")
			if out, _ := terminal.CombinedOutput(); !strings.Contains(string(out), "Select provider") {
				t.Errorf("no menu: %s", out)
			}
		}
		wantFile(t, file, c.login, c.agent+" has failed")
	}
}

// dropping stands in for a Codex whose sign-in succeeds. Like the real one, it drops the old login first.
const dropping = `#!/bin/sh
cd "$CODEX_HOME"
case "$*" in
*status) test -e keychain || grep -q works auth.json ;;
login*) rm -f auth.json keychain; test -e config.toml || exit 1
	printf ' https://example.com/authorize?state=S \n ABCD-12345 \n'; read -r code
	test "$code" && echo "${code%#S}" >auth.json ;;
esac
`

func TestANewLoginReplacesTheOldOnceItWorks(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	bin, file := filepath.Join(t.TempDir(), "vendor"), filepath.Join(home, "auth.json")
	putFile(t, bin, dropping)
	putFile(t, filepath.Join(home, "config.toml"), "")
	putFile(t, file, "old works\n")
	server := perchtest.Start(t, perchtest.Options{Env: []string{"CODEX_BIN=" + bin, "CODEX_HOME=" + home}})
	const path = route + "/codex/default/login"

	server.Call("POST", path, object{"method": "device"}, nil)
	if login := awaitLogin(server, "codex", "default", "waiting"); !strings.Contains(login.Note, "ChatGPT") {
		t.Errorf("nothing says to switch the device code on: %+v", login)
	}
	server.Call("DELETE", path, nil, nil)
	wantFile(t, file, "old works\n", "after a cancel")

	paste := func(code string) {
		server.Call("POST", path, object{"method": "browser"}, nil)
		awaitLogin(server, "codex", "default", "waiting")
		server.Call("POST", path+"/code", object{"text": code}, nil)
	}
	paste("broken")
	awaitLogin(server, "codex", "default", "failed")
	wantFile(t, file, "old works\n", "after a login that does not work")
	paste("phone-works")
	perchtest.Await(t, "the sign-in to end", func() bool { return find(server, "codex", "default").Login == nil })
	wantFile(t, file, "phone-works\n", "after a sign-in")

	for _, c := range [][2]string{
		{"", "phone-works\n"}, {"broken\n", "phone-works\n"}, {"desk-works\n", "desk-works\n"},
	} {
		terminal := server.Command(t.Context(), "account", "login", "default", "--agent", "codex")
		terminal.Stdin = strings.NewReader(c[0])
		if out, err := terminal.CombinedOutput(); (err == nil) != (c[0] == c[1]) {
			t.Errorf("%q: %v %s", c[0], err, out)
		}
		wantFile(t, file, c[1], "after a terminal's "+c[0])
	}
	perchtest.Await(t, "the scratch folders to go", func() bool {
		entries, _ := os.ReadDir(home)
		return len(entries) == 2
	})

	if err := os.Rename(file, filepath.Join(home, "keychain")); err != nil {
		t.Fatal(err)
	}
	if got := server.Do("POST", path, object{}); got.Code() != agents.CodeBusy ||
		!exists(filepath.Join(home, "keychain")) {
		t.Errorf("a login in a keychain: %d %s", got.Status, got.Body)
	}
}
