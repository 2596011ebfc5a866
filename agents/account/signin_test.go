package account_test

import (
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/account"
	"perch/agents/agenttest"
	"perch/node/nodetest/perchtest"
)

// vendor stands in for a login that succeeds, which the real ones cannot do offline.
const vendor = `#!/bin/sh
login="$CLAUDE_CONFIG_DIR$CODEX_HOME/login"
case "$*" in
*status) test -f "$login" ;;
*logout) touch "$HOME/signed-out" ;;
*device-auth) printf '1. Open this link\n   \033[94mhttps://example.com/device\033[0m\n'
	printf '2. Enter this one-time code\n   \033[94mABCD-12345\033[0m\n'; exec sleep 600 ;;
*) echo 'Visit: https://example.com/authorize?state=STATE'; read -r code
	echo "Got $code and the key [$ANTHROPIC_API_KEY]"; test "$code" = good#STATE && touch "$login" ;;
esac
`

func awaitLogin(s *perchtest.Server, agent, name, state string) (login account.AccountLogin) {
	s.T.Helper()
	perchtest.Await(s.T, "the sign-in to be "+state, func() bool {
		if found := find(s, agent, name).Login; found != nil {
			login = *found
		}
		if login.Problem != nil && state != "failed" {
			s.T.Fatal(login.Problem)
		}
		return login.State == state
	})
	return login
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestSigningIn(t *testing.T) {
	t.Parallel()
	bin := filepath.Join(t.TempDir(), "vendor")
	if err := os.WriteFile(bin, []byte(vendor), 0o700); err != nil {
		t.Fatal(err)
	}
	server := perchtest.Start(t,
		perchtest.Options{Env: []string{"CLAUDE_BIN=" + bin, "CODEX_BIN=" + bin, "ANTHROPIC_API_KEY=inherited"}})
	if err := os.MkdirAll(filepath.Join(server.Home, ".claude", "skills"), 0o700); err != nil {
		t.Fatal(err)
	}
	const path = route + "/claude-code/my%20phone"
	for range 2 {
		server.With("Idempotency-Key", "once").Call("POST", route,
			object{"name": " My  phone\n", "sign_in": "subscription"}, nil)
	}
	if login := awaitLogin(server, "claude-code", "My phone",
		"waiting"); login.URL != "https://example.com/authorize?state=STATE" || login.Paste != "code" {
		t.Errorf("login %+v", login)
	}
	if early := server.Do("POST", "/api/v1/sessions",
		object{"dir": server.Home, "account": "my phone"}); early.Code() != agents.CodeSignedOut {
		t.Errorf("a session on it got %s", early.Body)
	}
	server.Call("POST", path+"/login/code", object{"text": "wrong"}, nil)
	if detail := awaitLogin(server, "claude-code", "My phone", "failed").Problem.Detail; !strings.HasSuffix(detail,
		"Got [hidden]#STATE and the key []") {
		t.Errorf("the failure says %q", detail)
	}
	server.Call("POST", path+"/login", object{}, nil)
	awaitLogin(server, "claude-code", "My phone", "waiting")
	server.Call("POST", path+"/login/code", object{"text": "https://example.com/callback?code=good&state=STATE\r\n"},
		nil)
	perchtest.Await(t, "the sign-in to end", func() bool {
		return find(server, "claude-code", "My phone").Login == nil
	})
	added := find(server, "claude-code", "My phone")
	if added.Pending || !*added.SignedIn || !exists(added.Dir+"/skills") {
		t.Errorf("added %+v", added)
	}

	server.Call("POST", route, object{"agent": "codex", "name": "left", "sign_in": "device"}, nil)
	if login := awaitLogin(server, "codex", "left", "waiting"); login.URL != "https://example.com/device" ||
		login.DeviceCode != "ABCD-12345" || login.Paste != "" {
		t.Errorf("login %+v", login)
	}
	left := find(server, "codex", "left").Dir
	server.Restart(syscall.SIGKILL)
	perchtest.Await(t, "the abandoned account to go", func() bool {
		return !exists(left) && find(server, "codex", "left").Name == ""
	})

	terminal := server.Command(t.Context(), "account", "add", "desk")
	terminal.Stdin = strings.NewReader("good#STATE\n")
	if out, err := terminal.CombinedOutput(); err != nil || !strings.Contains(string(out), "the key []") ||
		!*find(server, "claude-code", "desk").SignedIn {
		t.Errorf("%v: %s", err, out)
	}
	server.Call("PATCH", route+"/claude-code/desk", object{"env": object{"TOKEN": "swordfish"}}, nil)
	if all := server.Do("GET", route, nil).Body; !strings.Contains(all, `"TOKEN"`) ||
		strings.Contains(all+server.Output(), "swordfish") || strings.Contains(server.Output(), "good") {
		t.Errorf("only a variable's name may be shown: %s", all)
	}
	if out, err := server.Run("account", "remove", "my phone"); err != nil || exists(added.Dir) ||
		!exists(server.Home+"/signed-out") || !exists(server.Home+"/.claude/skills") {
		t.Errorf("%v: %s", err, out)
	}

	for _, request := range []object{
		{"name": "DESK"}, {"name": "Default"}, {"name": " "}, {"name": "../up"}, {"name": "x", "agent": "nobody"},
		{"name": "x", "dir": "/no/such"}, {"name": "x", "bin": "./claude"}, {"name": "x", "env": object{"A B": "c"}},
		{"name": "x", "env": object{"CLAUDE_CONFIG_DIR": "/"}}, {"name": "x", "sign_in": "telepathy"},
		{"name": "x", "agent": "opencode", "sign_in": "any"},
		{"name": "x", "sign_in": "console", "bin": "/no/such"},
	} {
		if refusal := server.Do("POST", route, request); refusal.Status != 422 ||
			!strings.Contains(refusal.Body, "remedy") {
			t.Errorf("%v got %d %s", request, refusal.Status, refusal.Body)
		}
	}
	if folders, _ := os.ReadDir(filepath.Join(server.Data, "accounts")); len(folders) != 1 {
		t.Errorf("folders %v", folders)
	}
}

// The vendors' servers are out of reach, so a code that has arrived ends in a failure to exchange it.
func TestTheRealLoginsTakeTheirCodes(t *testing.T) {
	t.Parallel()
	model := agenttest.Start(t)
	server := perchtest.Start(t, perchtest.Options{Env: append(model.Claude(t), model.Codex(t)...)})
	const code = "a-code-that-is-no-good"

	server.Call("POST", route, object{"name": "real", "sign_in": "subscription"}, nil)
	if login := awaitLogin(server, "claude-code", "real", "waiting"); login.Paste != "code" ||
		!strings.Contains(login.URL, "/oauth/authorize?") {
		t.Errorf("login %+v", login)
	}
	server.Call("POST", route+"/claude-code/real/login/code", object{"text": code}, nil)
	if detail := awaitLogin(server, "claude-code", "real", "failed").Problem.Detail; !strings.Contains(detail,
		"Couldn't log in") || strings.Contains(detail, "state=") {
		t.Errorf("the failure says %q", detail)
	}

	start := func() (callback *url.URL, state string) {
		server.Call("POST", route+"/codex/default/login", object{"method": "browser"}, nil)
		login := awaitLogin(server, "codex", "default", "waiting")
		link, _ := url.Parse(login.URL)
		callback, _ = url.Parse(link.Query().Get("redirect_uri"))
		if login.Paste != "address" {
			t.Fatalf("login %+v", login)
		}
		return callback, link.Query().Get("state")
	}
	// The port in a pasted address is never used.
	decoy, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer decoy.Close()
	_, state := start()
	server.Call("POST", route+"/codex/default/login/code",
		object{"text": "http://" + decoy.Addr().String() + "/auth/callback?code=" + code + "&state=" + state}, nil)
	if detail := awaitLogin(server, "codex", "default", "failed").Problem.Detail; !strings.Contains(detail,
		"Token exchange failed") || strings.Contains(detail, code) {
		t.Errorf("the failure says %q", detail)
	}

	callback, _ := start()
	server.Stop(syscall.SIGKILL)
	perchtest.Await(t, "the login to end with the server", func() bool {
		listener, err := net.Listen("tcp", callback.Host)
		return err == nil && listener.Close() == nil
	})
}
