package conformance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/node/nodetest/perchtest"
)

// slowCommit outlasts the moment in which Codex would notice the sandbox's refusal and try again outside.
const slowCommit = "sleep 0.5; git -c user.name=Test -c user.email=test@example.com commit -q --allow-empty -m Done"

func TestCodexRunsWhatIsAllowed(t *testing.T) {
	t.Parallel()
	tr := startTrial(t, codexCLI(), nil)
	tr.shell("git init -q")
	tr.reset(agents.ModeAuto)
	tr.Run("Begin in the sandbox.")
	tr.reset(agents.ModeAsk)
	shell := call{Tool: "exec_command", Input: object{"cmd": "sh", "tty": true}}
	tr.expect(card{call: call{Run: slowCommit}, once: true}, card{call: shell, unasked: true})
	tr.shell("git rev-parse HEAD")
	if len(tr.model.Requests("TTY execution is disabled")) == 0 {
		t.Error("the model may type into a shell, which nobody is asked about")
	}
}

// withoutNamespaces has bubblewrap fail as it does in a container.
func withoutNamespaces(t testing.TB, s *perchtest.Server) {
	bwrap := filepath.Join(t.TempDir(), "bwrap")
	write(t, bwrap, `#!/bin/sh
[ "$1" = --help ] && exec echo --argv0 --perms --as-pid-1 --ro-bind-fd
echo 'bwrap: No permissions to create a new namespace' >&2; exit 1`)
	if err := os.Chmod(bwrap, 0o700); err != nil {
		t.Fatal(err)
	}
	s.Env = append(s.Env, "PATH="+filepath.Dir(bwrap)+":"+os.Getenv("PATH"))
}

func (tr trial) wantNotice(says string) {
	tr.T.Helper()
	notices := perchtest.Payloads[agents.Notice](tr.Session)
	if len(notices) != 1 || !strings.Contains(notices[0].Detail, says) {
		tr.T.Errorf("want one notice that says %q, got %+v", says, notices)
	}
}

func TestCodexWhereItsSandboxCannotStart(t *testing.T) {
	t.Parallel()
	tr := startTrial(t, withConfig(codexCLI(), withoutNamespaces), nil)
	for _, mode := range []agents.Mode{agents.ModeAsk, agents.ModePlan, agents.ModeAuto} {
		name := string(mode)
		tr.reset(mode)
		tr.expect(card{call: call{Run: "echo ran > " + name}, once: true},
			card{call: tr.writing(name + ".txt"), once: true})
		if tr.file(name) != "ran\n" || tr.file(name+".txt") != "written\n" {
			t.Errorf("in %s the command wrote %q, and the edit %q", mode, tr.file(name), tr.file(name+".txt"))
		}
	}
	tr.wantNotice("Auto asks about every command")

	editCodexConfig(t, tr.server, `default_permissions = ":read-only"`, "")
	tr.Session = tr.NewSession(object{"agent": tr.name, "mode": "yolo"})
	tr.Send(agenttest.Prompt("Go.", step{Call: call{Run: "echo ran > escaped"}}))
	if pauses := tr.AwaitRest().Pauses; len(pauses) != 1 || !strings.Contains(pauses[0].Detail, ":read-only needs it") {
		t.Errorf("pauses %+v", pauses)
	}
	if tr.file("escaped") != "" {
		t.Error("a command ran outside the person's profile")
	}
}

func TestAStoppedCodexLeavesNoFoldersBehind(t *testing.T) {
	t.Parallel()
	tr := startTrial(t, codexCLI(), nil)
	tr.shell("git init -q && mkdir -p pkg/.aws")
	tr.Session = tr.NewSession(object{"agent": tr.name, "dir": filepath.Join(tr.Dir, "pkg"), "mode": "auto"})
	hidden := func() []string {
		here, _ := filepath.Glob(filepath.Join(tr.Dir, ".*"))
		temporary, _ := filepath.Glob(filepath.Join(agents.Getenv(tr.server.Env, "TMPDIR"), ".*"))
		return append(here, temporary...)
	}
	own := hidden()
	for _, stop := range []string{tr.Path + "/stop", "/api/v1/agents/stop"} {
		tr.shell("rm -f running")
		tr.Send(agenttest.Prompt("Wait.", step{Call: call{Run: "echo yes > running; sleep 60"}}))
		perchtest.Await(t, "the command", func() bool { return tr.file("running") != "" })
		if len(hidden()) == len(own) {
			t.Fatal("the sandbox made no folders")
		}
		tr.Call("POST", stop, nil, nil)
		tr.AwaitRest()
		perchtest.Await(t, "the folders to go after "+stop, func() bool { return slices.Equal(hidden(), own) })
	}
}
