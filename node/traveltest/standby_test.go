package traveltest

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
	"perch/node/standby/copies"
	"perch/store"
)

func (m *machine) copies() (titles string) {
	var list copies.CopyList
	m.Call("GET", "/api/v1/copies", nil, &list)
	for _, c := range list.Copies {
		titles += c.Title + " "
	}
	return strings.TrimSpace(titles)
}

func (m *machine) awaitCopies(want string) {
	m.T.Helper()
	perchtest.Await(m.T, "the copies "+want, func() bool { return m.copies() == want })
}

func TestAStandbyTakesOverAndTheSessionComesHome(t *testing.T) {
	t.Parallel()
	p := newPair(t, nodetest.Machine{}, nil)
	laptop, studio := p.laptop, p.studio
	s := laptop.NewSession(object{"dir": laptop.repo("app", ""), "mode": "yolo", "worktree": object{}})
	s.Run("put one 1")
	laptop.run("standby", "studio")
	laptop.awaitCopy(s)

	// It catches up after the standby was off, and no turn waits for that.
	studio.Stop(syscall.SIGKILL)
	s.Run("run git add -A && git -c user.name=a -c user.email=a commit -qm One; put two 2")
	studio.Start()
	laptop.awaitCopy(s)
	p.meet()
	out, _ := studio.Run("takeover", s.ID)
	says(t, "while the laptop is on", out, "laptop is on")
	says(t, "a copy is no session", studio.run("ls"), "!"+s.ID[:8])

	files := laptop.look(s.Dir)
	s.Send("wait never")
	perchtest.Await(t, "the prompt to be copied", func() bool {
		return strings.Contains(studio.Do("GET", "/api/v1/copies/"+s.ID+"/events", nil).Body, "wait never")
	})
	laptop.die()
	there := studio.printed(studio.run("takeover", s.ID[:8], "--json"))
	state := there.State()
	same(t, "the running turn", fmt.Sprint(state.TurnNumber(), state.Turn.Outcome, state.Spec.Mode), "3interruptedask")
	same(t, "the files", studio.look(there.Dir), files)
	there.Change(object{"mode": "yolo"})
	there.Run("put three 3")

	laptop.Start()
	s.Await("the news", func(state agents.Session) bool { return state.MovedTo != nil })
	p.meet()
	back := studio.move(there, laptop)
	same(t, "at home", back.ID+back.Dir+laptop.look(back.Dir), s.ID+s.Dir+studio.look(there.Dir))
	same(t, "its prompts", len(prompts(back)), 4)
	laptop.awaitCopy(back)
}

func TestBothHistoriesAreKeptIfBothWentOn(t *testing.T) {
	t.Parallel()
	p := newPair(t, nodetest.Machine{}, nil)
	laptop, studio := p.laptop, p.studio
	laptop.run("standby", "studio")
	dir := laptop.repo("app", "")
	s, quiet := laptop.NewSession(object{"dir": dir, "mode": "yolo"}), laptop.NewSession(nil)
	s.Run("put shared 1")
	quiet.Run("say once")
	laptop.awaitCopy(s)
	laptop.awaitCopy(quiet)

	// The laptop learns of a takeover before its next turn.
	studio.run("takeover", quiet.ID, "--force")
	quiet.Call("POST", quiet.Path+"/loop", object{"task": "say again", "max_turns": 1}, nil)
	if state := quiet.Await("the news",
		func(s agents.Session) bool { return s.MovedTo != nil }); state.TurnNumber() != 1 {
		t.Errorf("it had another turn: %+v", state)
	}

	laptop.die()
	there := studio.printed(studio.run("takeover", s.ID, "--json"))
	there.Change(object{"mode": "yolo"})
	there.Run("put studio 2")
	studio.Stop(syscall.SIGTERM)
	laptop.Start()
	s.Run("put laptop 2")
	studio.Start()
	for _, side := range []perchtest.Session{s, there} {
		perchtest.Await(t, "the notice", func() bool {
			return strings.Contains(fmt.Sprint(perchtest.Payloads[agents.Notice](side)), "Both histories")
		})
	}
	p.meet()
	beside := studio.move(there, laptop)
	same(t, "the laptop's", fmt.Sprint(prompts(s), laptop.sh(s.Dir, "echo *")),
		"[put shared 1 put laptop 2]a laptop shared")
	same(t, "the studio's", fmt.Sprint(prompts(beside), laptop.sh(beside.Dir, "echo *")),
		"[put shared 1 put studio 2]a shared studio")
	same(t, "where it went", there.State().MovedTo.Session, beside.ID)
}

func TestFilesThatTheStandbyNeverGotMakeAFork(t *testing.T) {
	t.Parallel()
	p := newPair(t, nodetest.Machine{}, nil)
	laptop, studio := p.laptop, p.studio
	laptop.run("standby", "studio")
	s := laptop.NewSession(object{"dir": laptop.repo("app", ""), "worktree": object{}})
	s.Run("say hello")
	laptop.awaitCopy(s)
	laptop.die()
	laptop.sh(s.Dir, "echo by hand > a")
	studio.run("takeover", s.ID)
	laptop.Start()
	state := s.Await("the news", func(s agents.Session) bool { return s.MovedTo != nil || s.Title != "say hello" })
	same(t, "its title", state.Title, "Fork of say hello")
}

func TestAStandbyKeepsToItsBudgetAndItsOwnersWishes(t *testing.T) {
	t.Parallel()
	p := newPair(t, nodetest.Machine{}, nil)
	laptop, studio := p.laptop, p.studio
	private := laptop.repo("private", "")
	laptop.run("standby", "studio", "--leave-out", "~/private", "--budget", "0.001")
	sized := func(title string, kibibytes int, dir string) perchtest.Session {
		s := laptop.NewSession(object{"dir": dir, "title": title, "mode": "yolo"})
		s.Run(fmt.Sprintf("run head -c %dk /dev/urandom > large", kibibytes))
		return s
	}
	sized("private", 1, private)
	oldest := sized("oldest", 400, t.TempDir())
	laptop.awaitCopy(oldest)
	middle := sized("middle", 400, t.TempDir())
	laptop.awaitCopy(middle)
	laptop.awaitCopy(sized("newest", 400, t.TempDir()))
	same(t, "within the budget", studio.copies(), "newest middle")

	huge := sized("huge", 2000, t.TempDir())
	perchtest.Await(t, "the problem", func() bool { return laptop.standby().Problem != nil })
	out, _ := laptop.Run("doctor")
	says(t, "the doctor", out, "studio has no room")
	huge.Run("say again")
	huge.Call("DELETE", huge.Path, nil, nil)
	perchtest.Await(t, "its end", func() bool { return laptop.standby().Problem == nil })

	// A deletion waits for the standby, and for the laptop.
	studio.Stop(syscall.SIGTERM)
	middle.Call("DELETE", middle.Path, nil, nil)
	laptop.Restart(syscall.SIGKILL)
	studio.Start()
	studio.awaitCopies("newest")
	laptop.run("standby", "--off")
	perchtest.Await(t, "the copies to go", func() bool { return studio.sh(studio.Data, "find copies -type f") == "" })

	p.meet()
	laptop.run("standby", "studio")
	studio.awaitCopies("newest oldest private")
	studio.Call("DELETE", "/api/v1/senders/laptop", nil, nil)
	oldest.Run("say more")
	perchtest.Await(t, "the standby to be missed", func() bool {
		return laptop.standby().Problem != nil && laptop.standby().Problem.Code == "gone"
	})
	perchtest.Await(t, "one notification of each", func() bool {
		return laptop.announced() == "standby/full standby/gone"
	})
}

// announced are the notifications of the machine itself.
func (m *machine) announced() string {
	db, release, err := store.OpenReadOnly(m.T.Context(), m.Data+"/perch.db")
	if err != nil {
		m.T.Fatal(err)
	}
	defer release()
	kinds, _ := store.Column[string](m.T.Context(), db,
		`SELECT CAST(data AS TEXT) ->> 'notify' FROM events WHERE session = '' AND kind = 'notice' ORDER BY id`)
	return strings.Join(kinds, " ")
}
