package historytest

import (
	"os/exec"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/history"
	"perch/node/nodetest/perchtest"
)

func TestAnotherInstanceIsNoSecondWriter(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "CLAUDE_BIN", (*agenttest.Model).Claude)
	s := d.NewSession(object{"dir": d.dir})
	path := historyPath + s.Run(say("alpaca")).Conversation + "/continue"
	nightly := perchtest.Start(t, perchtest.Options{Env: append(d.model.Claude(t), "HOME="+d.Home)})
	perchtest.Await(t, "the listing", func() bool { return len(recent(nightly)) == 1 })
	equal(t, "continuing while the first has it", nightly.Do("POST", path, nil).Code(), agents.CodeBusy)
	d.Call("POST", s.Path+"/terminal", nil, nil)
	made(nightly, path, nil).Run(say("bison"))
	d.remembers("bison", "alpaca")
}

func TestOpenCodeInATerminalHoldsOnlyItsOwnConversation(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "OPENCODE_BIN", (*agenttest.Model).OpenCode)
	// It stands for OpenCode's interface, left open in the folder.
	screen := exec.CommandContext(t.Context(), "cat")
	screen.Args[0], screen.Dir = "opencode", d.dir
	_, err := screen.StdinPipe()
	check(t, err)
	check(t, screen.Start())
	t.Cleanup(func() { _ = screen.Wait() })
	d.begin(say("alpaca"), "run", "--title=alpaca")()
	theirs := recent(d.Server)[0].ID

	s := d.NewSession(object{"dir": d.dir, "agent": "opencode"})
	s.Send(say("bison"))
	s.Send(say("camel"))
	own := s.Await("both turns", func(state agents.Session) bool {
		return state.Turn != nil && state.Turn.Number == 2 && state.Status == agents.StatusIdle
	}).Conversation
	for id, want := range map[string]bool{theirs: true, own: false} {
		var standing history.Standing
		d.Call("GET", historyPath+id, nil, &standing)
		equal(t, "whether a terminal holds "+standing.Title, standing.Held, want)
	}
}
