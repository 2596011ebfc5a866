package historytest

import (
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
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
