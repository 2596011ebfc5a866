package sessiontest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest/fake"
	"perch/node/nodetest/perchtest"
	"perch/store"
)

// mayMount is true where the test can mount a disk. Elsewhere it runs the test again in such a place.
func mayMount(t *testing.T) bool {
	const marker = "PERCH_TEST_MAY_MOUNT"
	if os.Getenv(marker) != "" {
		return true
	}
	cmd := exec.Command("/proc/self/exe", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), marker+"=1", "PERCH_TEST_BIN="+perchtest.Binary(t), "HOME="+t.TempDir())
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	if os.Getuid() != 0 {
		cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("in a mount namespace, which this test needs for a small disk: %v\n%s", err, out)
	}
	return false
}

func TestFullDiskRefusesCommandsAndCorruptsNothing(t *testing.T) {
	t.Parallel()
	if !mayMount(t) {
		return
	}
	agent := fake.New(t)
	r := rig{perchtest.New(t, perchtest.Options{Env: agent.Env()}), agent}
	if err := errors.Join(os.Mkdir(r.Data, 0o700),
		syscall.Mount("tmpfs", r.Data, "tmpfs", 0, "size=8m,mode=700")); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Stop(syscall.SIGINT); _ = syscall.Unmount(r.Data, syscall.MNT_DETACH) })
	r.Start()
	s := r.begin("say before; wait full; messages 200; ask make; say after")
	awaitSaid(s, "before")

	ballast := filepath.Join(r.Data, "ballast")
	if err := os.WriteFile(ballast, make([]byte, 8<<20), 0o600); !store.IsFull(err) {
		t.Fatalf("the disk did not fill: %v", err)
	}
	agent.Open("full")
	refused(t, s.Do("POST", s.Path+"/prompts", object{"text": "say refused;" + strings.Repeat(" ", 500_000)}),
		507, agents.CodeDiskFull)
	refused(t, s.Do("POST", s.Path+"/uploads?name=a", make([]byte, 500_000)), 507, agents.CodeDiskFull)
	equal(t, "reading", strings.HasPrefix(s.Said(), "before"), true)

	if err := os.Remove(ballast); err != nil {
		t.Fatal(err)
	}
	s.Answer(s.AwaitAsk(), agents.Answer{Allow: true})
	s.AwaitRest()
	r.Restart(syscall.SIGKILL)
	want := "before\n"
	for i := range 200 {
		want += fmt.Sprintf("Message %d of the burst.\n", i+1)
	}
	equal(t, "said", s.Said(), want+"after")
	equal(t, "prompts", len(r.journal("prompt")), 1)
}
