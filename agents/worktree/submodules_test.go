package worktree_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest/fake"
	"perch/agents/git/gittest"
	"perch/node/nodetest/perchtest"
)

func TestSubmodulesAreFilledFromTheCheckoutOrNamed(t *testing.T) {
	t.Parallel()
	library, repo := gittest.New(t, "echo code > lib.c; echo '* filter=own' > .gitattributes"),
		gittest.New(t, "echo a > a")
	ran := filepath.Join(t.TempDir(), "ran")
	repo.Sh(`for name in 'my lib' absent; do git -c protocol.file.allow=always submodule -q add '` + library.Dir +
		`' "$name"; done; git commit -qm Libraries; git submodule -q deinit absent
git -C 'my lib' config filter.own.smudge 'touch ` + ran + `; cat'`)
	server := perchtest.Start(t, perchtest.Options{Env: fake.New(t).Env()})
	s := server.NewSession(object{"dir": repo.Dir, "worktree": object{}})
	dir := s.Run("say hello").Spec.Dir
	repo.Sh("rm -rf .git/modules")
	equal(t, "the worktree",
		gittest.In(t, dir).Sh("git status --porcelain; git -C 'my lib' show HEAD:lib.c; cat my*/lib.c"),
		"code\ncode")
	if _, err := os.Stat(ran); err == nil {
		t.Error("the submodule's own filter ran")
	}
	notices := perchtest.Payloads[agents.Notice](s)
	if len(notices) != 1 || !strings.HasSuffix(notices[0].Detail, ": absent.") {
		t.Errorf("one notice must name the empty one: %+v", notices)
	}
}

func TestASetUpEndsWithTheServer(t *testing.T) {
	t.Parallel()
	repo, note := gittest.New(t, "echo a > a"), filepath.Join(t.TempDir(), "pid")
	server := perchtest.Start(t, perchtest.Options{Env: fake.New(t).Env()})
	setup := "test -e " + note + " || { echo $$ > " + note + "; exec sleep 60; }"
	s := server.NewSession(object{"dir": repo.Dir, "worktree": object{"setup": setup}, "prompt": "say hello"})
	var pid int
	perchtest.Await(t, "the set-up", func() bool {
		text, _ := os.ReadFile(note)
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	server.Stop(syscall.SIGKILL)
	perchtest.Await(t, "its end", func() bool {
		stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
	})
	server.Start()
	s.AwaitRest()
	equal(t, "the reply", s.Said(), "hello")
}
