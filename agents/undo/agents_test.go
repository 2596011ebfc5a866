package undo_test

import (
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/git/gittest"
	"perch/node/nodetest/perchtest"
)

type (
	step = agenttest.Step
	call = agenttest.Call
)

func TestUndoTakesBackOnlyTheAgentsWork(t *testing.T) {
	t.Parallel()
	for agent, env := range map[string]func(*agenttest.Model, testing.TB) []string{
		"claude-code": (*agenttest.Model).Claude, "codex": (*agenttest.Model).Codex,
		"opencode": (*agenttest.Model).OpenCode,
	} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			r := scene{T: t, agent: agent, model: agenttest.Start(t)}
			r.server = perchtest.Start(t, perchtest.Options{Env: env(r.model, t)})
			r.repo = gittest.New(t, "echo mine > user.txt; echo one > both.txt; echo .env > .gitignore")
			r.s = r.server.NewSession(object{"agent": agent, "dir": r.repo.Dir})
			r.othersWorkMeanwhile()
			r.s.Change(object{"mode": "yolo"})
			r.theServerIsKilled()
			r.aCleanTakesWhatIsIgnored()
			r.aForkIsTold()
			if agent == "codex" {
				r.aCommandAsksNobody()
			}
		})
	}
}

type scene struct {
	*testing.T
	agent  string
	model  *agenttest.Model
	server *perchtest.Server
	repo   gittest.Folder
	s      perchtest.Session
}

func (r scene) allow(ask agents.Ask) {
	r.s.Answer(ask, agents.Answer{Allow: true})
}

func (r scene) othersWorkMeanwhile() {
	r.s.Send(agenttest.Prompt("Go", step{Call: call{Write: "agent.txt", Content: "agent\n"}},
		step{Call: call{Run: "echo agent >> both.txt"}}, step{Text: "Done."}))
	ask := r.s.AwaitAsk()
	r.repo.Sh("echo edited >> user.txt; echo words > chapter.md")
	other := r.server.NewSession(object{"agent": r.agent, "dir": r.repo.Dir, "mode": "yolo"})
	other.Run(command("echo other > other.txt"))
	r.allow(ask)
	ask = r.s.AwaitAsk()
	r.repo.Sh("echo person >> both.txt")
	r.allow(ask)
	r.s.AwaitRest()
	r.repo.Sh("echo after > after.txt")

	changed := awaitChanges(r.s, 1)[0]
	equal(r.T, "the turn's own", gittest.Listed(r.repo.Dir, changed.Diffs),
		"add agent.txt +1 -0; modify both.txt +1 -0")
	says(r.T, "what is apart", remarks(r.repo.Dir, changed.Apart), "chapter.md: changed while none",
		"other.txt: changed by another session", "user.txt: changed while none")
	equal(r.T, "the other's", gittest.Listed(r.repo.Dir, awaitChanges(other, 1)[0].Diffs), "add other.txt +1 -0")
	says(r.T, "the result", undoLast(r.server, r.s), "Left alone", "chapter.md")
	equal(r.T, "the files", r.repo.Sh("echo *; cat both.txt user.txt"),
		"after.txt both.txt chapter.md other.txt user.txt\none\nperson\nmine\nedited")
}

func (r scene) theServerIsKilled() {
	r.s.Send(agenttest.Prompt("Again", step{Call: call{Run: "echo agent > agent.py"}},
		step{Text: "Nearly ", Gate: "killed", More: "done."}))
	perchtest.Await(r.T, "the command's result", func() bool {
		return r.model.Reached("killed") && len(perchtest.Payloads[agents.ToolFinished](r.s)) >= 3
	})
	told := r.model.Requests("Nearly ")
	if len(told) == 0 || !told[len(told)-1].Says("undid file changes from turn 1") ||
		!told[len(told)-1].Says(`agent.txt" (removed)`) {
		r.Error("the agent was not told of the undo")
	}
	r.server.Stop(syscall.SIGKILL)
	r.model.Release("killed")
	r.repo.Sh("echo mine > mine.py")
	r.server.Start()
	r.s.AwaitRest()
	says(r.T, "the result", undoLast(r.server, r.s), "mine.py (changed while perch was not running)")
	equal(r.T, "after the kill", r.repo.Sh("echo *.py"), "mine.py")
}

func (r scene) aCleanTakesWhatIsIgnored() {
	r.repo.Sh(`echo KEY=1 > .env; head -c 12000000 /dev/zero > large; mkdir -m 700 keys; echo key > keys/id
		chmod 600 keys/id; mkdir -m 750 empty`)
	r.s.Run(command("git clean -fdx"))
	const lost = ".env: deleted, and not in the snapshot: ignored\nlarge: deleted, and not in the snapshot: over 10 MiB"
	equal(r.T, "in the chat", remarks(r.repo.Dir, awaitChanges(r.s, 3)[2].Lost), lost)
	_, preview := lastChange(r.s)
	equal(r.T, "in the preview", remarks(r.repo.Dir, preview.Lost), lost)
	says(r.T, "the result", undoLast(r.server, r.s), ".env (deleted", "large (deleted",
		"except for what cannot come back")
	equal(r.T, "in the log", remarks(r.repo.Dir, perchtest.Payloads[agents.FilesRestored](r.s)[2].Lost), lost)
	equal(r.T, "the modes", r.repo.Sh("ls -ld empty keys keys/id | cut -c1-10"), "drwxr-x---\ndrwx------\n-rw-------")
}

func (r scene) aForkIsTold() {
	var reply struct{ Session agents.Session }
	r.server.Call("POST", r.s.Path+"/fork", object{"turn": 1}, &reply)
	state := reply.Session
	fork := r.s
	fork.ID, fork.Path = state.ID, strings.Replace(r.s.Path, r.s.ID, state.ID, 1)
	fork.Run(agenttest.Prompt("In the fork", step{Text: "Yes."}))
	told := r.model.Requests("In the fork")
	if last := told[len(told)-1]; !last.Says("were not put back") || !last.Says("agent.py") || !last.Says("agent.txt") {
		r.Error("the fork was not told what became of its files")
	}
}

func (r scene) aCommandAsksNobody() {
	r.s.Change(object{"mode": "auto"})
	before := r.repo.Files()
	r.s.Run(command("echo quick > quick.txt; rm user.txt"))
	undoLast(r.server, r.s)
	equal(r.T, "after a command in the sandbox", r.repo.Files(), before)
}
