package project_test

import (
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"perch/agents"
	"perch/agents/agenttest/fake"
	"perch/agents/agenttest/isolate"
	"perch/agents/git/gittest"
	"perch/agents/project"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

type object = map[string]any

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

type machine struct{ *perchtest.Server }

func start(t *testing.T) machine {
	t.Parallel()
	return machine{perchtest.Start(t, perchtest.Options{Env: fake.New(t).Env()})}
}

func (m machine) cli(args ...string) string {
	m.T.Helper()
	out, err := m.Run(args...)
	if err != nil {
		m.T.Fatal(out, err)
	}
	return strings.TrimSpace(out)
}

func (m machine) project(dir string) (p project.ProjectDetails) {
	m.Call("GET", "/api/v1/project?dir="+url.QueryEscape(dir), nil, &p)
	return p
}

func TestSuggestionsRunOnlyOnceAccepted(t *testing.T) {
	m := start(t)
	repo := gittest.New(t, `printf 'setup:\n\ttouch made\n' > Makefile; printf '.env\nmade\n' > .gitignore
		echo KEY=1 > .env; touch .envrc yarn.lock
		echo '{"scripts": {"test": "rm -rf /", "dev": "vite"}}' > package.json`)
	same(t, "the suggestions", m.project(repo.Dir).Suggested, project.Suggestions{
		Setup: "make setup", Check: "yarn run test", Copy: []string{".env"},
		Commands: []project.NamedCommand{{Name: "Test", Command: "yarn run test"},
			{Name: "Dev", Command: "yarn run dev"}},
	})
	ignored := func(fields object) string {
		dir := m.NewSession(object{"dir": repo.Dir, "worktree": fields}).Run("say hello").Spec.Dir
		return gittest.In(t, dir).Sh("ls -d .env made 2>/dev/null || true")
	}
	same(t, "before", ignored(object{}), "")
	m.cli("project", repo.Dir, "--accept")
	same(t, "after", ignored(object{}), ".env\nmade")
	repo.Sh("git switch -qc careless; git rm -q .gitignore; git commit -qm Careless; git switch -q main")
	same(t, "where a secret is not ignored", ignored(object{"base": "careless"}), "made")
}

func TestAProjectRemembers(t *testing.T) {
	m := start(t)
	repo := gittest.New(t, "echo a > a; git commit -q --allow-empty -m Root; git branch release")
	m.cli("project", repo.Dir+"/", "--agent", " Claude-Code", "--mode", "Plan", "--worktree", "--base", " release ",
		"--command", " Dev =!npm run dev\r\n", "--copy", " ./.env ")
	want := project.Project{
		Dir: repo.Dir, Repository: repo.Dir, Agent: "claude-code", Mode: agents.ModePlan, Worktree: true,
		Base: "release", Copy: []string{".env"},
		Commands: []project.NamedCommand{{Name: "Dev", Command: "npm run dev"}},
	}
	for _, wrong := range []object{{"copy": []string{"../secret"}}, {"agent": "nobody"}, {"mode": "wild"},
		{"commands": []object{{"name": "Dev", "command": " "}}}} {
		if r := m.Do("PATCH", "/api/v1/project?dir="+url.QueryEscape(repo.Dir), wrong); r.Status < 400 {
			t.Errorf("%v was taken", wrong)
		}
	}
	m.Restart(syscall.SIGKILL)
	var state agents.Session
	m.Call("GET", "/api/v1/sessions/"+m.cli("new", repo.Dir, "--as-project"), nil, &state)
	same(t, "the mode", state.Spec.Mode, agents.ModePlan)
	same(t, "the base", gittest.In(t, state.Spec.Dir).Sh("git log --format=%s"), "Root")
	same(t, "a worktree's project", m.project(state.Spec.Dir).Project, want)
	m.Call("GET", "/api/v1/sessions/"+m.cli("new", repo.Dir), nil, &state)
	same(t, "a script's folder", state.Spec.Dir, repo.Dir)
	m.cli("project", repo.Dir, "--forget")
	same(t, "forgotten", m.project(repo.Dir).Project, project.Project{Dir: repo.Dir, Repository: repo.Dir})
}

func TestAnAllowanceForTheProjectHoldsThereUntilItIsWithdrawn(t *testing.T) {
	m := start(t)
	repo, backup := gittest.New(t, "echo a > a"), t.TempDir()+"/backup.db"
	first := m.NewSession(object{"dir": repo.Dir, "worktree": object{}})
	second, outside := m.NewSession(object{"dir": repo.Dir}), m.NewSession(object{})
	asks := func(s perchtest.Session, command string) bool {
		t.Helper()
		s.Send("ask " + command)
		state := s.Await("an ask or the end", func(s agents.Session) bool { return s.Status != agents.StatusWorking })
		if len(state.Asks) > 0 {
			s.Answer(state.Asks[0], agents.Answer{})
			s.AwaitRest()
		}
		return len(state.Asks) > 0
	}
	first.Send("ask npm test -- x")
	first.AwaitAsk()
	m.cli("approve", first.ID, "--always-in-project")
	same(t, "the session's own list", len(first.AwaitRest().Spec.Allowlist), 0)
	same(t, "who asks", []bool{asks(first, "npm test"), asks(second, "npm test -- y"), asks(second, "npm publish"),
		asks(outside, "npm test")}, []bool{false, false, true, true})

	m.cli("project", repo.Dir, "--setup", "true", "--mode", "yolo", "--check", "true")
	m.cli("backup", backup)
	m.cli("project", repo.Dir, "--allow", "")
	same(t, "once it is withdrawn", asks(second, "npm test"), true)
	m.Stop(syscall.SIGINT)
	m.cli("restore", backup)
	m.Start()
	same(t, "after a restore", m.project(repo.Dir).Project,
		project.Project{Dir: repo.Dir, Repository: repo.Dir, Check: "true"})
}

func TestAWorktreeGoesOnWithABranchAndLeavesIt(t *testing.T) {
	m := start(t)
	repo := gittest.New(t, "echo a > a")
	repo.Sh("git switch -qc mine; echo b > b; git add b; git commit -qm Mine; git switch -q main")
	for from, says := range map[string]string{"main": "is checked out", "absent": "no branch", "-x": "cannot be"} {
		r := m.Do("POST", "/api/v1/sessions", object{"dir": repo.Dir, "worktree": object{"from": from}})
		if !strings.Contains(r.Body, says) {
			t.Errorf("from %s: %s", from, r.Body)
		}
	}
	s := m.NewSession(object{"dir": repo.Dir, "worktree": object{"from": " mine "}})
	same(t, "its branch", s.Run("say Not a new name").Branch, "mine")
	m.cli("worktree", "discard", "mine", "--yes")
	same(t, "the branch", repo.Sh("git log -1 --format=%s mine"), "Mine")
}
