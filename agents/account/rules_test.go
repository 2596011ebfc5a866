package account

import (
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"perch/agents"
)

func TestPastedFormsGiveOneCode(t *testing.T) {
	for _, text := range []string{
		"a-b", " a-b\r\n", "\ufeffa-b#S", "a-\nb#S", `"a-b#S"`, "code=a-b&state=S", "state=S&code=a%2Db",
		"http://localhost:1455/auth/callback?code=a-b&state=S#", "localhost:1455/auth/callback?code=a-b",
	} {
		if values, err := parsePaste(text, "S"); err != nil || values.Encode() != "code=a-b&state=S" {
			t.Errorf("%q gave %v, %v", text, values, err)
		}
	}
	for _, text := range []string{
		"", "#S", "a-b#other", "https://example.com/", "https://example.com/?error=access_denied",
		"https://example.com/authorize?code=true&code_challenge=x&state=S", "code=a%0Ab",
	} {
		if values, err := parsePaste(text, "S"); err == nil {
			t.Errorf("%q gave %v", text, values)
		}
	}
}

func TestRedact(t *testing.T) {
	const output = "\x1b[1mOpen\x1b[0m https://example.com/a?state=x\nsk-ant-1 " +
		"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0NTY3ODkwIn0 short\n  ABCD-1234\nKeychain is locked."
	const want = "Open https://example.com/a\n[hidden] [hidden].[hidden] [hidden]\n  [hidden]\nKeychain is locked."
	if got := redact(output, []string{"short"}); got != want {
		t.Errorf("got %q", got)
	}
}

func TestAStuckLoginSaysWhatItPrinted(t *testing.T) {
	for script, want := range map[string]string{
		"echo Unlock the keychain.; sleep 600": "Unlock the keychain.", "sleep 600": "printed nothing",
	} {
		l, err := startLogin(agents.LoginMethod{Args: []string{"-c", script}}, "/bin/sh", os.Environ(), func() {})
		if err != nil {
			t.Fatal(err)
		}
		for printed := false; !printed && strings.HasPrefix(script, "echo"); time.Sleep(5 * time.Millisecond) {
			l.mu.Lock()
			printed = len(l.output) > 0
			l.mu.Unlock()
		}
		l.stuck.Reset(0)
		<-l.exited
		if login := l.report(); login.State != loginFailed || !strings.Contains(login.Problem.Detail, want) {
			t.Errorf("%s: %+v", script, login.Problem)
		}
	}
}

func TestOnlyTheLoginsOwnPortIsFound(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	if own, other := listenerOf(syscall.Getpgrp(), port), listenerOf(syscall.Getpgrp()+1,
		port); own != listener.Addr().String() || other != "" {
		t.Errorf("its own group found %q, and another %q", own, other)
	}
}

func TestFailoverRanksTheSameModelThenRoomThenCost(t *testing.T) {
	now := time.Now()
	used := func(part float64, resetsIn time.Duration) *AccountQuota {
		return &AccountQuota{Spent: part == 1, Resets: now.Add(resetsIn), Reported: now,
			Windows: []agents.QuotaWindow{{Minutes: 300, Used: part, Resets: now.Add(resetsIn)}}}
	}
	all := []record{
		{id: id{Name: "current"}},
		{id: id{Name: "gateway"}, Env: map[string]string{"ANTHROPIC_BASE_URL": "https://example.com"}, Quota: used(0,
			time.Hour)},
		{id: id{Name: "key"}, Metered: true, Quota: used(1, time.Hour)},
		{id: id{Name: "nearly"}, Quota: used(0.99, time.Hour)},
		{id: id{Name: "unknown"}},
		{id: id{Name: "half"}, Quota: used(0.5, time.Hour)},
		{id: id{Name: "reset"}, Quota: used(1, -time.Minute)},
		{id: id{Name: "spent"}, Quota: used(1, time.Hour)},
		{id: id{Name: "signed out"}, SignedIn: new(false)},
		{id: id{Name: "pending"}, Pending: true},
	}
	var names []string
	for _, r := range ranked(all, all[0], now) {
		names = append(names, r.Name)
	}
	if !slices.Equal(names, []string{"reset", "half", "unknown", "nearly", "key", "gateway"}) {
		t.Errorf("ranked %q", names)
	}
}
