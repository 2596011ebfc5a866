//go:build slow

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"perch/node"
	"perch/node/nodetest/perchtest"
)

// newControlGroup makes an empty group below this process's own. The test's end kills what is in it, and removes it.
func newControlGroup(t *testing.T) string {
	_, own, _ := strings.Cut(readFile(t, "/proc/self/cgroup"), "0::")
	root := "/sys/fs/cgroup"
	if _, err := os.Stat(root + "/unified"); err == nil {
		root += "/unified"
	}
	group, err := os.MkdirTemp(filepath.Join(root, strings.TrimSpace(own)), "perch-test-")
	if err != nil || os.Getuid() != 0 {
		t.Fatalf("a scratch systemd needs root and a control group of its own: %v", err)
	}
	t.Cleanup(func() {
		check(t, os.WriteFile(filepath.Join(group, "cgroup.kill"), []byte("1"), 0))
		perchtest.Await(t, "the control group to go", func() bool {
			return exec.Command("find", group, "-type", "d", "-delete").Run() == nil
		})
	})
	return group
}

func (h *host) startUserManager(group string) {
	runtimeDir := filepath.Join(h.root, "run")
	check(h.t, os.Mkdir(runtimeDir, 0o700))
	check(h.t, os.Remove(filepath.Join(h.root, "bin", "systemctl")))
	h.env = append(h.env, "XDG_RUNTIME_DIR="+runtimeDir)
	journal, err := os.Create(filepath.Join(h.root, "journal"))
	check(h.t, err)
	defer journal.Close()
	// The machine's own user units stay out, but for the targets that every unit needs.
	for _, target := range []string{"default", "basic"} {
		writeFile(h.t, filepath.Join(h.root, "units", target+".target"), "[Unit]\n")
	}
	manager := exec.Command("sh", "testdata/user-manager.sh", group)
	manager.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + h.home, "XDG_RUNTIME_DIR=" + runtimeDir,
		"SYSTEMD_UNIT_PATH=" + h.path(".config/systemd/user") + ":" + filepath.Join(h.root, "units")}
	manager.Stdout, manager.Stderr = journal, journal
	check(h.t, manager.Start())
	go manager.Wait() //nolint:errcheck // It is killed with its control group.
	perchtest.Await(h.t, "the user manager", func() bool {
		_, err := h.try("systemctl --user show-environment")
		return err == nil
	})
}

func TestSlowRealSystemd(t *testing.T) {
	group := newControlGroup(t)
	w, releases := newWorld(t), serveRelease(t, firstRelease)
	w.startUserManager(group)
	w.liveAsService(releases)

	const awkward = "it's \"100%\" $HOME `x` \\ é\nand more"
	w.env = append(w.env, "AWKWARD="+awkward)
	w.run(releases.line("", "--env AWKWARD"), "installed and running")
	w.run("systemctl --user is-enabled perch", "enabled")
	_, approve := w.openAsk()
	server, err := node.Process(w.path(".perch"))
	check(t, err)
	if env := strings.Split(readFile(t, fmt.Sprintf("/proc/%d/environ", server.Pid)),
		"\x00"); !slices.Contains(env, "AWKWARD="+awkward) {
		t.Errorf("the service has %q", env)
	}

	// The ask outlasts a crash, a restart and an update.
	check(t, server.Kill())
	perchtest.Await(t, "systemd to start it again", func() bool {
		now, err := node.Process(w.path(".perch"))
		return err == nil && now.Pid != server.Pid
	})
	w.run("systemctl --user restart perch")
	w.local(".perch")
	w.awaitPhone()
	releases.publish(secondRelease)
	w.run("~/.local/bin/perch update && systemctl --user is-active perch", "Updated from v1.0.0 to v1.2.0")
	approve()
}
