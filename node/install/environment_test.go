package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/acp"
	"perch/agents/claude"
)

var drivers = []agents.Driver{claude.New(), acp.OpenCode{}}

func TestCompletePath(t *testing.T) {
	home := t.TempDir()
	node := func(version string) string { return filepath.Join(home, ".nvm/versions/node", version, "bin") }
	for _, dir := range []string{
		node("v9.0.0"), node("v20.1.0"), node("v22.3.0"), home + "/.nvm/alias", home + "/.bun/bin",
	} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(home+"/.nvm/alias/default", []byte("20\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	personal := []string{home + "/.local/bin", home + "/.opencode/bin", home +
		"/.bun/bin", node("v20.1.0"), node("v22.3.0"), node("v9.0.0")}
	for path, want := range map[string][]string{
		"/usr/bin:.::/bin":          slices.Concat(personal, []string{"/usr/bin", "/bin"}),
		"/usr/bin:" + home + "/bin": slices.Concat([]string{"/usr/bin", home + "/bin"}, personal),
	} {
		got := completePath(drivers, path, home)
		if !strings.HasPrefix(got, strings.Join(want, ":")+":") || completePath(drivers, got, home) != got {
			t.Errorf("%s became %s", path, got)
		}
	}
}

func TestInherit(t *testing.T) {
	for name, value := range map[string]string{"PATH": "/usr/bin", "TS_AUTHKEY": "key", "TS_API_KEY": "key",
		"AWS_SECRET_ACCESS_KEY": "secret", "https_proxy": "http://localhost:3128", "WANTED": "yes", "UNSET": "",
		"CLAUDE_BIN": "/opt/claude", "OPENCODE_CONFIG": "/etc/oc.json", "OPENROUTER_API_KEY": "key"} {
		t.Setenv(name, value)
	}
	i := Instance{Env: map[string]string{"PATH": "/home/me/bin:/usr/bin", "KEPT": "1", "DROPPED": "1"}}
	if err := i.Inherit(drivers, []string{" WANTED", "DROPPED=", "GIVEN=a=b"}); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"PATH": "/usr/bin:/home/me/bin", "https_proxy": "http://localhost:3128",
		"WANTED": "yes", "GIVEN": "a=b", "KEPT": "1", "DROPPED": "", "TS_AUTHKEY": "", "TS_API_KEY": "",
		"AWS_SECRET_ACCESS_KEY": "", "CLAUDE_BIN": "/opt/claude", "OPENCODE_CONFIG": "/etc/oc.json",
		"OPENROUTER_API_KEY": ""} {
		if i.Env[name] != want {
			t.Errorf("%s is %q, want %q", name, i.Env[name], want)
		}
	}
	if left := i.LeftBehind(drivers); !slices.Contains(left, "OPENROUTER_API_KEY") {
		t.Errorf("left behind: %v", left)
	}
	for _, bad := range []string{"UNSET", "TS_AUTHKEY", "A B=1", "=1", "A\nExecStart=x"} {
		if i.Inherit(drivers, []string{bad}) == nil {
			t.Errorf("--env %q was accepted", bad)
		}
	}
}
