package traveltest

import (
	"slices"
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
)

type (
	step = agenttest.Step
	call = agenttest.Call
)

func remembers(t *testing.T, model *agenttest.Model, prompt string, words ...string) {
	t.Helper()
	requests := slices.DeleteFunc(model.Requests(prompt), func(r agenttest.Request) bool { return len(r.Tools) == 0 })
	last := requests[len(requests)-1]
	for _, word := range words {
		if !last.Says(word) {
			t.Errorf("with %q the model was not told %q", prompt, word)
		}
	}
	if last.Says("You take this session over") {
		t.Errorf("with %q the agent had a seed in place of its own memory", prompt)
	}
}

func (m *machine) outputTokens() (sum int64) {
	var usage struct {
		Scanning bool
		Rows     []struct{ Output int64 }
	}
	perchtest.Await(m.T, "the usage", func() bool {
		usage.Scanning = false
		m.Call("GET", "/api/v1/usage", nil, &usage)
		return !usage.Scanning
	})
	for _, row := range usage.Rows {
		sum += row.Output
	}
	return sum
}

func TestEachAgentMovesThereAndBack(t *testing.T) {
	t.Parallel()
	for agent, env := range map[string]func(*agenttest.Model, testing.TB) []string{
		"claude-code": (*agenttest.Model).Claude, "codex": (*agenttest.Model).Codex,
		"opencode": (*agenttest.Model).OpenCode,
	} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			model := agenttest.Start(t)
			p := newPair(t, nodetest.Machine{}, func() []string { return env(model, t) })
			laptop, studio := p.laptop, p.studio
			repo := laptop.repo("work/my app", "echo b > b")
			studio.sh(studio.Home, "git clone -q '"+repo+"' 'src/team/my app'; echo own > 'src/team/my app/own'")
			theirs := studio.look(studio.Home + "/src/team/my app")

			s := laptop.NewSession(object{"agent": agent, "dir": repo, "mode": "yolo", "worktree": object{}})
			s.Run(agenttest.Prompt("At home", step{Call: call{Run: "echo marzi''pan | tee draft; rm b"}},
				step{Call: call{Subagent: "Look",
					Steps: []step{{Call: call{Run: "echo nou''gat | tee by-subagent"}}, {Text: "Seen."}}}},
				step{Text: "Done."}))
			perchtest.Await(t, "the subagent", func() bool {
				state := s.State()
				return strings.Contains(laptop.sh(s.Dir, "ls"), "by-subagent") && len(state.Tasks) == 0 &&
					!state.Running()
			})
			laptop.sh(s.Dir,
				"echo c > c; git add c; git commit -qm Second; echo staged >> a; git add a; echo more >> a")
			files, spent := laptop.look(s.Dir), laptop.outputTokens()

			there := laptop.move(s, studio)
			same(t, "the files", studio.look(there.Dir), files)
			there.Change(object{"mode": "yolo"})
			there.Run(agenttest.Prompt("Away", step{Call: call{Run: "echo pra''line | tee away"}}, step{Text: "Done."}))
			remembers(t, model, "Away", "At home", "marzipan")
			says(t, "the new folder", studio.sh(there.Dir, "cat away; pwd"), "praline", studio.Data+"/worktrees/")
			same(t, "the studio's own checkout", studio.look(studio.Home+"/src/team/my app"), theirs)
			home := agents.Getenv(studio.Env, "CODEX_HOME") + " .claude .local/share/opencode"
			says(t, "the subagent's transcript", studio.sh(studio.Home, "grep -rhao nougat "+home+" || :"), "nougat")

			files = studio.look(there.Dir)
			back := studio.move(there, laptop)
			same(t, "its old worktree", back.Dir, s.Dir)
			same(t, "the files at home", laptop.look(back.Dir), files)
			away := studio.outputTokens()
			if now := laptop.outputTokens(); now < spent || away == 0 || now+away > model.Usage().Output {
				t.Errorf("output tokens: %d at home, where there were %d, and %d away, of %d", now, spent, away,
					model.Usage().Output)
			}
			back.Run(agenttest.Prompt("Home again", step{Text: "Here."}))
			remembers(t, model, "Home again", "marzipan", "praline")
			if total := laptop.outputTokens() + away; total > model.Usage().Output {
				t.Errorf("%d output tokens are counted, of %d", total, model.Usage().Output)
			}
			told := slices.DeleteFunc(perchtest.Payloads[agents.TurnStarted](back),
				func(e agents.TurnStarted) bool { return e.Prompt == nil })
			same(t, "its prompts", len(told), 3)
			same(t, "its rewinds", len(perchtest.Payloads[agents.Rewound](back)), 0)
		})
	}
}
