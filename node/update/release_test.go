package update

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"aead.dev/minisign"

	"perch/agents"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestLatest(t *testing.T) {
	public, secret, err := minisign.GenerateKey(nil)
	check(t, err)
	_, stranger, err := minisign.GenerateKey(nil)
	check(t, err)
	list := "abc  " + Archive(runtime.GOOS, runtime.GOARCH) + "\n"
	sign := func(key minisign.PrivateKey, list, label string) string {
		return string(minisign.SignWithComments(key, []byte(list), label, ""))
	}
	good := sign(secret, list, Label("v1.10.0", "stable"))
	for name, c := range map[string]struct{ list, signature, want string }{
		"newer by number":   {list, good, "v1.10.0"},
		"the same":          {list, sign(secret, list, Label("v1.9.0", "stable")), "v1.9.0"},
		"older":             {list, sign(secret, list, Label("v1.8.7", "stable")), codeDowngrade},
		"its prerelease":    {list, sign(secret, list, Label("v1.9.0-rc.1", "stable")), codeDowngrade},
		"another channel":   {list, sign(secret, list, Label("v2.0.0", "nightly")), codeUntrusted},
		"another key":       {list, sign(stranger, list, Label("v2.0.0", "stable")), codeUntrusted},
		"another product":   {list, sign(secret, list, "timestamp:1 file:checksums.txt hashed"), codeUntrusted},
		"changed checksums": {"abd" + list[3:], good, codeUntrusted},
		"changed version":   {list, strings.Replace(good, "v1.10.0", "v1.11.0", 1), codeUntrusted},
		"a login page":      {"<html>", "<html>", codeUntrusted},
		"unsigned":          {list, "", codeUnreachable},
		"huge":              {strings.Repeat(list, 1<<12), good, codeUnreachable},
		"another platform":  {"abc  other\n", sign(secret, "abc  other\n", Label("v2.0.0", "stable")), codeManual},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			check(t, os.WriteFile(filepath.Join(dir, ChecksumsFile), []byte(c.list), 0o600))
			if c.signature != "" {
				check(t, os.WriteFile(filepath.Join(dir, SignatureFile), []byte(c.signature), 0o600))
			}
			release, err := Build{
				"v1.9.0", "stable", "file://" + dir + "/", public.String(),
			}.Latest(context.Background())
			got := release.Version
			if problem, ok := errors.AsType[*agents.Problem](err); ok {
				got = problem.Code
			}
			if got != c.want {
				t.Errorf("got %q (%v), want %q", got, err, c.want)
			}
		})
	}
}

func TestBuildWithNoKeyContactsNobody(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("the release was asked")
	}))
	defer server.Close()
	status, err := New(Build{Version: "dev", URL: server.URL}, "perch", func() {}).Start(context.Background())
	if err == nil || !strings.Contains(err.Error(), "make install") || status.Manual == nil {
		t.Errorf("got %+v and %v, want the way to update by hand", status, err)
	}
}

func TestCheckURL(t *testing.T) {
	for address, want := range map[string]bool{
		"https://example.com/perch": true, "file:///srv/perch": true, "http://localhost:8000": true,
		"http://[::1]/x": true, "http://example.com": false, "http://localhost.example.com": false,
		"http://localhost@example.com": false, "file://dist": false, "dist": false, "https://": false, "": false,
	} {
		if err := CheckURL(address); (err == nil) != want {
			t.Errorf("%q: %v", address, err)
		}
	}
}
