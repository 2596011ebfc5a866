package ship_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"perch/agents/agenttest/fake"
	"perch/agents/agenttest/isolate"
	"perch/agents/digest"
	"perch/agents/forge/forgetest"
	"perch/agents/git/gittest"
	"perch/agents/ship"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

type object = map[string]any

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func holds(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("no %q in:\n%s", part, text)
		}
	}
}

// machine is a server whose person has a name in their own git config.
type machine struct {
	*perchtest.Server
	t     *testing.T
	agent fake.Agent
}

func start(t *testing.T, env ...string) machine {
	agent := fake.New(t)
	m := machine{perchtest.Start(t, perchtest.Options{Env: append(agent.Env(), env...)}), t, agent}
	check(t, os.WriteFile(filepath.Join(m.Home, ".gitconfig"),
		[]byte("[user]\nname = Tester\nemail = tester@example.com\nuseConfigOnly = true\n"), 0o600))
	return m
}

func (m machine) cli(args ...string) string {
	m.t.Helper()
	out, err := m.Run(args...)
	if err != nil {
		m.t.Fatalf("perch %v: %v\n%s", args, err, out)
	}
	return out
}

// withOrigin is a repository, and a colleague's clone of its bare origin.
func withOrigin(t *testing.T) (own, theirs gittest.Folder) {
	own = gittest.New(t, "echo one > a; echo .env > .gitignore; echo KEY=1 > .env")
	top := t.TempDir()
	own.Sh(fmt.Sprintf(`git init -q --bare -b main '%[1]s/origin'; git remote add origin '%[1]s/origin'
		git push -qu origin main; git clone -q '%[1]s/origin' '%[1]s/theirs'; cd '%[1]s/theirs'
		git config user.name Colleague; git config user.email colleague@example.com`, top))
	return own, gittest.In(t, top+"/theirs")
}

// onForge connects a forge, and clones a new repository from it. The colleague's clone has the password.
func (m machine) onForge(f forgetest.Forge, name string) (own, theirs gittest.Folder) {
	m.t.Helper()
	at := f.Address()
	check(m.t, f.Create(name))
	theirs = gittest.New(m.t, "echo one > a; echo .env > .gitignore")
	theirs.Sh("git remote add origin " + at.Remote(name, true) + "; git push -qu origin main")
	m.Call("POST", "/api/v1/forges", object{"url": " " + at.URL + "/ ", "kind": at.Kind, "token": at.Token + "\n"}, nil)
	dir := filepath.Join(m.Home, "my code", name)
	holds(m.t, m.cli("clone", at.Remote(name, false), dir), dir)
	return gittest.In(m.t, dir), theirs
}

// work is one session's.
type work struct {
	perchtest.Session
	machine machine
	files   gittest.Folder
}

func (m machine) session(fields object) work {
	m.t.Helper()
	fields["mode"] = "yolo"
	s := m.NewSession(fields)
	return work{s, m, gittest.In(m.t, s.State().Spec.Dir)}
}

func (w work) status(query ...string) (status ship.ShipStatus) {
	w.T.Helper()
	w.Call("GET", w.Path+"/ship?"+strings.Join(query, ""), nil, &status)
	return status
}

func (w work) await(what string, holds func(ship.ShipStatus) bool) (status ship.ShipStatus) {
	w.T.Helper()
	perchtest.Await(w.T, what, func() bool {
		status = w.status()
		return holds(status)
	})
	return status
}

// take words how a step ends: its problem's code, if any, and what is next.
func (w work) take(step ship.Step, fields ...object) string {
	w.T.Helper()
	body := append(fields, object{})[0]
	body["step"] = step
	if r := w.Do("POST", w.Path+"/ship", body); r.Status != 200 {
		return "refused " + r.Code()
	}
	w.AwaitRest()
	return w.ended()
}

func (w work) ended() string {
	w.T.Helper()
	status := w.await("the step's end", func(s ship.ShipStatus) bool { return s.Run == nil || s.Run.Done })
	if status.Run != nil {
		w.T.Logf("%s: %v", status.Run.Step, status.Run.Problem)
		return status.Run.Problem.Code + ", then " + string(status.Next)
	}
	return "then " + string(status.Next)
}

func (w work) step(step ship.Step, want string, fields ...object) {
	w.T.Helper()
	equal(w.T, string(step), w.take(step, fields...), want)
}

// told is the last prompt that the agent got.
func (w work) told() string {
	prompts := w.machine.agent.Journal("prompt")
	return prompts[len(prompts)-1].Text
}

func (w work) awaitDigest(want digest.Digest) {
	w.T.Helper()
	var got digest.Digest
	defer func() {
		if w.T.Failed() {
			w.T.Logf("the digest is %+v", got)
		}
	}()
	perchtest.Await(w.T, fmt.Sprintf("the digest %+v", want), func() bool {
		var list digest.DigestList
		w.Call("GET", fmt.Sprint("/api/v1/digests?archived=", w.State().Archived), nil, &list)
		got = list.Digests[w.ID]
		return got == want
	})
}

func hook(repo gittest.Folder, name, script string) {
	path := filepath.Join(repo.Dir, ".git", "hooks", name)
	check(repo.T, os.MkdirAll(filepath.Dir(path), 0o700))
	check(repo.T, os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700))
}
