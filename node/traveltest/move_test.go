package traveltest

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest/fake"
	"perch/agents/commands"
	"perch/agents/travel"
	"perch/node/move"
	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
)

// invite gets a ticket, as an owner of both machines.
func invite(from, to perchtest.Client, id, source string) string {
	var offer travel.Offer
	var ticket move.Ticket
	from.Call("GET", "/api/v1/sessions/"+id+"/offer", nil, &offer)
	to.Call("POST", "/api/v1/arrivals", move.Invitation{Offer: offer, From: source}, &ticket)
	return ticket.ID
}

func awaitMove(s perchtest.Session) (m move.Move) {
	perchtest.Await(s.T, "the move", func() bool {
		m = move.Move{}
		s.Call("GET", s.Path+"/move", nil, &m)
		return m.Over()
	})
	return m
}

func TestAMoveWaitsForTheTurnAndGrantsNothing(t *testing.T) {
	t.Parallel()
	p := newPair(t, nodetest.Machine{}, nil)
	laptop, studio := p.laptop, p.studio
	repo := laptop.repo("app", "mkdir sub; echo s > sub/s; git remote add origin https://me:token@example.com/app.git")
	laptop.sh(repo, `git branch other; git tag v1; echo KEY=1 > .env; echo KEY=2 > sub/.env; ln -s a link
		echo run > run; chmod +x run; printf 'a\r\n\0' > 'odd é"name'`)
	laptop.run("project", repo+"/sub", "--copy", ".env")
	s := laptop.NewSession(object{"dir": repo + "/sub", "mode": "yolo"})
	s.Change(object{"allowlist": []object{{"prefix": "granted"}}, "extra_dirs": []string{t.TempDir()}})
	var upload agents.Attachment
	s.Call("POST", s.Path+"/uploads?name=u.txt", []byte("uploaded"), &upload)
	laptop.run("run", s.ID, "--", "echo", "my own command")
	s.Send("wait on; put late done")
	s.Await("the turn", func(state agents.Session) bool { return state.Running() })
	s.Call("POST", s.Path+"/prompts", object{"text": "say queued", "attachments": []agents.Attachment{upload}}, nil)

	start := func() {
		ticket := invite(laptop.Client, studio.Client, s.ID, "laptop")
		s.Call("POST", s.Path+"/move", move.Departure{To: "Studio ", Ticket: ticket}, nil)
	}
	start()
	laptop.run("move", s.ID, "--cancel")
	same(t, "pauses after a cancellation", len(s.State().Pauses), 0)
	start()
	laptop.agent.Open("on")
	same(t, "the move", awaitMove(s).Stage, "moved")

	there := studio.session(s.ID)
	state, top := there.State(), studio.Home+"/perch-projects/app"
	same(t, "its spec", fmt.Sprint(state.Spec),
		fmt.Sprint(agents.Spec{Agent: "claude-code", Dir: top + "/sub", Mode: "ask"}))
	same(t, "the files", studio.look(top), laptop.look(repo))
	same(t, "the rest", studio.sh(top, "git for-each-ref --format='%(refname:short)'; git remote get-url origin; "+
		"find . -name .env | xargs cat; git fsck 2>&1"), "main\nother\nv1\nhttps://example.com/app.git\nKEY=2")
	says(t, "its log", there.Do("GET", there.Path+"/events?after=0", nil).Body, "late", "!granted", "!yolo")
	var printed commands.CommandOutput
	there.Call("GET", there.Path+"/commands/"+perchtest.Payloads[commands.CommandStarted](there)[0].ID, nil, &printed)
	says(t, "its command's output", string(printed.Data), "my own command")
	same(t, "at rest", fmt.Sprint(state.Status, len(state.Queue), state.TurnNumber()), "waiting1 1")
	there.Call("POST", there.Path+"/resume", object{"action": "queue"}, nil)
	same(t, "the queue", there.AwaitRest().TurnNumber(), 2)
	same(t, "the upload", studio.sh(studio.Data, "cat files/*/*/u.txt"), "uploaded")

	left := s.State()
	same(t, "where it went", fmt.Sprint(left.MovedTo.URL, left.Archived, len(left.Queue)),
		nodetest.URL("studio")+"true 0")
	for _, args := range [][]string{{"send", s.ID, "say no"}, {"move", s.ID, "--to", "studio"},
		{"switch", s.ID, "--agent", "codex"}, {"run", s.ID, "--", "touch", "late"}} {
		out, _ := laptop.Run(args...)
		says(t, args[0]+" at the old place", out, "has moved to studio", "--on studio")
	}
	same(t, "an upload at the old place", s.Do("POST", s.Path+"/files?name=late", []byte("x")).Code(), "moved")
	says(t, "--on", laptop.run("--on", "studio", "send", s.ID[:8], "say from afar", "--wait"), "from afar")
	out, _ := laptop.Run("--on", "studio", "restore", "x")
	says(t, "a command for this machine's files", out, "run it on studio itself")

	// Its own checkout has not been touched, so it comes home to a worktree.
	before := laptop.look(repo)
	studio.sh(top, "echo there > there")
	back := laptop.printed(laptop.run("--on", "studio", "move", s.ID, "--to", "laptop", "--json"))
	same(t, "its prompts", strings.Join(prompts(back), "|"), "wait on; put late done|say queued|say from afar")
	same(t, "its own checkout", laptop.look(repo), before)
	same(t, "the files at home", laptop.look(back.Dir+"/.."), studio.look(top))
	back.Run("say home")
}

func TestNothingIsSentToAMachineThatLacksTheAgent(t *testing.T) {
	t.Parallel()
	p := newPair(t, nodetest.Machine{}, nil)
	p.studio.Env = append(p.studio.Env, "CLAUDE_BIN=/missing")
	p.studio.Restart(syscall.SIGTERM)
	p.meet()
	p.laptop.sh(p.laptop.Home,
		"mkdir notes .ssh; echo key > .ssh/id; cd notes; echo a > a; echo b > b; echo b > .gitignore")
	s := p.laptop.NewSession(object{"dir": "~/notes"})
	s.Run("say hello")
	out, _ := p.laptop.Run("move", s.ID, "--to", "studio")
	says(t, "the refusal", out, "On studio: ", "Claude Code", "nothing was sent; --force")
	same(t, "a plain folder", p.studio.sh(p.laptop.move(s, p.studio, "--force").Dir, "ls -A"), ".gitignore\na")

	for _, dir := range []string{"~", "~/.ssh"} {
		s = p.laptop.NewSession(object{"dir": dir})
		same(t, "the files of "+dir, p.studio.sh(p.laptop.move(s, p.studio, "--force").Dir, "ls -A"), "")
	}
}

func TestTaggedMachinesGainNoPowerOverEachOther(t *testing.T) {
	t.Parallel()
	p := newPair(t, nodetest.Machine{Tags: []string{"tag:perch"}}, nil)
	laptop, studio := p.laptop, p.studio
	s, other := laptop.NewSession(nil), laptop.NewSession(nil)
	s.Run("say hello")
	for _, args := range [][]string{{"move", s.ID, "--to", "studio"}, {"standby", "studio"}, {"--on", "studio", "ls"}} {
		out, _ := laptop.Run(args...)
		says(t, args[0], out, "perch: ", "owner")
	}
	const madeUp = "11111111-1111-4111-8111-111111111111"
	s.Call("POST", s.Path+"/move", move.Departure{To: "studio", Ticket: madeUp}, nil)
	same(t, "with no ticket", awaitMove(s).Problem.Code, "no_ticket")

	// A ticket is for one session, from one machine.
	ticket := invite(laptop.Client, studio.Client, s.ID, "laptop")
	stranger := p.lab.Join(t, "stranger", nodetest.Machine{Tags: []string{"tag:perch"}}).At(t, nodetest.URL("studio"))
	phone := p.lab.Join(t, "phone", nodetest.Machine{Grants: ownerGrant})
	same(t, "another's ticket", stranger.Do("GET", "/api/v1/arrivals/"+ticket, nil).Code(), "not_owner")
	asLaptop := func(method, path string) string {
		return laptop.Do(method, "/api/v1/on/studio/api/v1"+path, nil).Code()
	}
	same(t, "what else a ticket opens", asLaptop("GET", "/sessions")+" "+asLaptop("GET", "/shelf"),
		"not_owner not_standby")
	other.Call("POST", other.Path+"/move", move.Departure{To: "studio", Ticket: ticket}, nil)
	same(t, "another session", awaitMove(other).Problem.Code, "bad_bundle")
	other.Run("say still here")

	from, to := phone.At(t, nodetest.URL("laptop")), phone.At(t, nodetest.URL("studio"))
	same(t, "the laptop's rights", from.Do("GET", "/api/v1/on/studio/api/v1/sessions", nil).Code(), "unsupported")
	from.Call("POST", s.Path+"/move", move.Departure{To: "studio", Ticket: invite(from, to, s.ID, "laptop")}, nil)
	same(t, "by an owner of both", awaitMove(s).Stage, "moved")
	perchtest.Await(t, "the ticket to end", func() bool { return asLaptop("GET", "/shelf") == "not_owner" })
}

func TestAnExportedBundleIsImportedOnce(t *testing.T) {
	t.Parallel()
	start := func() *machine {
		return &machine{Server: perchtest.Start(t, perchtest.Options{Env: fake.New(t).Env()})}
	}
	from, to := start(), start()
	repo := from.repo("app", "ln -s .git inner")
	to.sh(to.Home, "git clone -q "+repo+" elsewhere; echo KEY=theirs > elsewhere/.env")
	to.run("project", "elsewhere", "--setup", "touch set-up", "--copy", ".env")
	s := from.NewSession(object{"dir": repo, "mode": "yolo", "worktree": object{}})
	s.Run("put new words; run rm inner && mkdir inner && echo x > inner/config")
	file := to.Home + "/session.perch"
	from.run("export", s.ID[:8], "--bundle", file)

	there := to.printed(to.run("import", file, "--json"))
	same(t, "the files", to.look(there.Dir), from.look(s.Dir))
	same(t, "a repeat", to.printed(to.run("import", file, "--json")).ID, s.ID)
	there.Run("say go on")
	says(t, "a stranger's code", to.sh(there.Dir, "ls -A"), "!set-up", "!.env")

	beside := from.printed(from.run("import", file, "--json"))
	if beside.ID == s.ID || beside.Dir == s.Dir || beside.State().Conversation != "" {
		t.Errorf("beside its source: %+v", beside.State())
	}
	there.Call("DELETE", there.Path, nil, nil)
	same(t, "after a deletion", strings.Join(prompts(to.printed(to.run("import", file, "--json"))), ""), prompts(s)[0])

	to.sh(to.Home, "head -c 600 session.perch > cut; echo '# Title' > text")
	for name, want := range map[string]string{"cut": "cut short", "text": "--bundle"} {
		out, _ := to.Run("import", name)
		says(t, name, out, want)
	}
}
