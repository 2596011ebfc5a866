package main

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"perch/agents/agenttest/isolate"
	"perch/node"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

// host is a person's account on a bare machine, outside the checkout. Its systemctl, loginctl and launchctl are its
// own, and its commands never run as root, so nothing reaches the real service manager.
type host struct {
	t          *testing.T
	root, home string
	env        []string
}

// newHost has no service manager, and no agent unless env names one.
func newHost(t *testing.T, env ...string) *host {
	t.Helper()
	root, err := os.MkdirTemp("", "host") // t.TempDir can be too long for the path of a Unix socket.
	check(t, err)
	h := &host{t: t, root: root, home: filepath.Join(root, "a home")}
	check(t, os.Mkdir(h.home, 0o700))
	h.env = slices.Concat(isolate.Env(),
		[]string{"HOME=" + h.home, "USER=someone", "PATH=" + root + "/bin:/usr/bin:/bin",
			"CLAUDE_BIN=/not-installed", "OPENCODE_BIN=/not-installed", "CODEX_BIN=/not-installed"}, env)
	h.program("systemctl", "exit 1")
	h.program("launchctl", "exit 1")
	h.program("loginctl", `echo "loginctl $*" >>"$HOME/../calls"`)
	t.Cleanup(func() {
		defer os.RemoveAll(root)
		if out, err := h.try(`for p in ~/.local/bin/perch*; do [ ! -e "$p" ] || "$p" uninstall; done`); err != nil {
			t.Errorf("uninstall: %v\n%s", err, out)
		}
		if journal, _ := os.ReadFile(filepath.Join(root, "journal")); t.Failed() {
			t.Logf("the server's output:\n%s", journal)
		}
	})
	return h
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t testing.TB, path, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(content), 0o755))
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return string(content)
}

func (h *host) program(name, script string) {
	writeFile(h.t, filepath.Join(h.root, "bin", name), "#!/bin/sh\n"+script+"\n")
}

func (h *host) withStandInSystemd() *host {
	h.program("systemctl", readFile(h.t, "testdata/systemctl.sh"))
	return h
}

func (h *host) path(name string) string { return filepath.Join(h.home, name) }

func (h *host) command(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "sh", "-c", line)
	if os.Getuid() == 0 {
		cmd = exec.CommandContext(ctx, "unshare", "--map-user=1000", "--map-group=1000", "sh", "-c", line)
	}
	cmd.Dir, cmd.Env, cmd.WaitDelay = h.home, h.env, 5*time.Second
	return cmd
}

func (h *host) try(line string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Minute)
	defer cancel()
	out, err := h.command(ctx, line).CombinedOutput()
	return string(out), err
}

// run runs a shell line that must succeed and print each of the phrases.
func (h *host) run(line string, phrases ...string) string {
	h.t.Helper()
	out, err := h.try(line)
	if err != nil {
		h.t.Fatalf("%s: %v\n%s", line, err, out)
	}
	wantPhrases(h.t, out, phrases...)
	return out
}

// refuse runs a shell line that must fail with each of the phrases, and leave the install and its server as they are.
func (h *host) refuse(line string, phrases ...string) {
	h.t.Helper()
	before := h.state()
	out, err := h.try(line)
	if err == nil {
		h.t.Fatalf("%s succeeded:\n%s", line, out)
	}
	wantPhrases(h.t, out, phrases...)
	if after := h.state(); after != before {
		h.t.Fatalf("%s changed the install from\n%s\nto\n%s", line, before, after)
	}
}

func wantPhrases(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("%q is missing from:\n%s", phrase, text)
		}
	}
}

// state describes the install's files, and when its server started.
func (h *host) state() string {
	var state strings.Builder
	for _, pattern := range []string{
		".local/bin/*", ".config/perch/*", ".config/systemd/user/perch*", ".perch*/pid", ".perch*/tailnet/*.state",
	} {
		paths, _ := filepath.Glob(h.path(pattern))
		for _, path := range paths {
			info, err := os.Stat(path)
			check(h.t, err)
			fmt.Fprintln(&state, path, info.Size(), info.ModTime())
		}
	}
	for _, pattern := range []string{".perch*", ".perch*/joining*"} {
		paths, _ := filepath.Glob(h.path(pattern))
		fmt.Fprintln(&state, paths)
	}
	_, _, err := node.Find(h.path(".perch"))
	fmt.Fprintln(&state, "running:", err == nil)
	return state.String()
}

// local calls the server on a data folder at its loopback door, once it answers.
func (h *host) local(data string) (c perchtest.Client) {
	h.t.Helper()
	perchtest.Await(h.t, "the server on "+data, func() bool {
		url, token, err := node.Find(h.path(data))
		c = perchtest.Client{T: h.t, URL: url, Token: token}
		return err == nil && c.Do("GET", "/healthz", nil).Status == 200
	})
	return c
}

// startPrinted runs the command that an installer printed.
func (h *host) startPrinted(output string) {
	h.t.Helper()
	_, line, _ := strings.Cut(output, "tart it with\n")
	line, _, _ = strings.Cut(line, "\n")
	h.run(line + " </dev/null >>../journal 2>&1 &")
}

// wantNowhere looks for a secret in the host's files, and in its server's arguments and environment.
func (h *host) wantNowhere(secret string) {
	h.t.Helper()
	server, err := node.Process(h.path(".perch"))
	check(h.t, err)
	paths := []string{fmt.Sprintf("/proc/%d/cmdline", server.Pid), fmt.Sprintf("/proc/%d/environ", server.Pid)}
	check(h.t, filepath.WalkDir(h.root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			paths = append(paths, path)
		}
		return nil
	}))
	for _, path := range paths {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(secret)) {
			h.t.Errorf("%s holds the key", path)
		}
	}
}

func busyPort(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}
