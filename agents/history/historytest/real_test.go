package historytest

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/history"
	"perch/node/nodetest/perchtest"
)

type step = agenttest.Step

// desk is a server, and a terminal that shares its home.
type desk struct {
	*perchtest.Server
	model *agenttest.Model
	dir   string
	bin   string
}

func newDesk(t *testing.T, binVar string, env func(*agenttest.Model, testing.TB) []string) desk {
	model := agenttest.Start(t)
	server := perchtest.Start(t, perchtest.Options{Env: env(model, t)})
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	return desk{server, model, dir, agents.Getenv(server.Env, binVar)}
}

// begin starts the agent with a prompt on its stdin, and returns what waits for its end.
func (d desk) begin(prompt string, args ...string) (wait func()) {
	var out bytes.Buffer
	cmd := exec.CommandContext(d.T.Context(), d.bin, args...)
	cmd.Env, cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = d.Command(d.T.Context()).Env, d.dir,
		strings.NewReader(prompt), &out, &out
	cmd.Env = append(cmd.Env, "PWD="+d.dir)
	check(d.T, cmd.Start())
	ended := sync.OnceValue(cmd.Wait)
	d.T.Cleanup(func() {
		if err := ended(); d.T.Failed() {
			d.T.Logf("%v ended with %v:\n%s", args, err, &out)
		}
	})
	return func() { check(d.T, ended()) }
}

// remembers checks which of the earlier prompts came with a prompt to the model.
func (d desk) remembers(prompt string, want ...string) {
	d.T.Helper()
	var got []string
	for _, word := range []string{"alpaca", "bison", "camel"} {
		if slices.ContainsFunc(d.model.Requests(prompt), func(r agenttest.Request) bool {
			return word != prompt && r.Says(word)
		}) {
			got = append(got, word)
		}
	}
	equal(d.T, "what came with "+prompt, got, want)
}

func say(word string) string { return agenttest.Prompt(word, step{Text: "Noted."}) }

// withoutScreen drops the flag that only Codex's own screen takes.
func withoutScreen(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "--no-daemon" })
}

func TestTerminalPhoneTerminal(t *testing.T) {
	for _, agent := range []struct {
		name, binVar string
		env          func(*agenttest.Model, testing.TB) []string
		// before and after surround the arguments that resume, for a run with no screen.
		before, after []string
	}{
		{"claude-code", "CLAUDE_BIN", (*agenttest.Model).Claude, []string{"-p", "--allowedTools=Bash"}, nil},
		{"codex", "CODEX_BIN", (*agenttest.Model).Codex, []string{
			"exec", "--skip-git-repo-check", "-s", "danger-full-access",
		}, []string{"-"}},
		{"opencode", "OPENCODE_BIN", (*agenttest.Model).OpenCode, []string{"run", "--title=alpaca"}, nil},
	} {
		t.Run(agent.name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, agent.binVar, agent.env)
			first := agenttest.Prompt("alpaca", step{Call: agenttest.Call{Run: "echo $((6*7))00"}},
				step{Gate: "first", More: "Noted."})
			wait := d.begin(first, slices.Concat(agent.before, agent.after)...)
			perchtest.Await(t, "the agent to start", func() bool { return len(d.model.Requests("alpaca")) > 0 })
			perchtest.Await(t, "the terminal's turn", func() bool { return d.model.Reached("first") })
			perchtest.Await(t, "the listing", func() bool { return len(recent(d.Server)) == 1 })
			c := recent(d.Server)[0]
			equal(t, "the listing", []any{c.Agent, c.Dir, strings.HasPrefix(c.Title, "alpaca")},
				[]any{agent.name, d.dir, true})
			equal(t, "continuing while a terminal has it", d.Do("POST", historyPath+c.ID+"/continue", nil).Code(),
				agents.CodeBusy)
			d.model.Release("first")
			wait()

			events := page(d.Server, c.ID, "").Events
			equal(t, "the transcript's prompts", prompts(t, events), []string{"alpaca"})
			if !slices.ContainsFunc(events, func(e agents.Event) bool {
				return e.Kind == "tool_finished" && bytes.Contains(e.Data, []byte("4200"))
			}) {
				t.Errorf("the command's output is missing from %d events", len(events))
			}
			if hits := search(d.Server, "alpaca"); len(hits) != 1 || hits[0].Conversation != c.ID {
				t.Errorf("search found %+v", hits)
			}

			s := made(d.Server, historyPath+c.ID+"/continue", nil)
			equal(t, "the conversation on the phone", s.Run(say("bison")).Conversation, c.ID)
			d.remembers("bison", "alpaca")
			equal(t, "Recent once it is a session", recent(d.Server), []string{})

			command := cli[history.TerminalCommand](d.Server, "resume", s.ID[:8])
			equal(t, "the handoff", []any{s.State().Process, command.Dir, command.Program},
				[]any{agents.ProcessParked, d.dir, d.bin})
			wait = d.begin(agenttest.Prompt("camel", step{Gate: "second", More: "Noted."}),
				slices.Concat(agent.before, withoutScreen(command.Args), agent.after)...)
			perchtest.Await(t, "the terminal's turn", func() bool { return d.model.Reached("second") })
			s.Send(say("dingo"))
			if state := s.AwaitRest(); len(state.Pauses) != 1 || state.Pauses[0].Owner != agents.PauseTerminal ||
				state.Process != agents.ProcessParked {
				t.Fatalf("a second writer was not held back: %+v", state)
			}
			d.model.Release("second")
			wait()
			state := s.Await("the prompt that waited", func(state agents.Session) bool {
				return state.Status == agents.StatusIdle
			})
			equal(t, "the conversation at the end", state.Conversation, c.ID)
			d.remembers("camel", "alpaca", "bison")
			d.remembers("dingo", "alpaca", "bison", "camel")
			equal(t, "the session's prompts", prompts(t, s.Events()), []string{"alpaca", "bison", "camel", "dingo"})
			equal(t, "its replies", s.Said(), "Noted.\nNoted.\nNoted.\nNoted.")
			equal(t, "hits for a prompt from the terminal", len(search(d.Server, "camel")), 1)

			fork := made(d.Server, s.Path+"/fork", object{"turn": 2})
			if state := fork.Run(say("eland")); state.Conversation == c.ID || state.ForkAt != "" {
				t.Errorf("the fork has no conversation of its own: %+v", state)
			}
			d.remembers("eland", "alpaca", "bison")
			equal(t, "the fork's prompts", prompts(t, fork.Events()), []string{"alpaca", "bison", "eland"})
			equal(t, "the source after a fork", prompts(t, page(d.Server, c.ID, "").Events),
				[]string{"alpaca", "bison", "camel", "dingo"})
		})
	}
}

func TestTheSlashCommandHandsOff(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "CLAUDE_BIN", (*agenttest.Model).Claude)
	_, err := d.Run("handoff", "--install")
	check(t, err)
	d.begin(say("alpaca"), "-p")()
	id := recent(d.Server)[0].ID
	(&writer{}).flush(d.Server, t, "a-newer-empty-one")
	d.begin("/perch", "-p", "--resume", id)()
	if len(d.model.Requests("/app/m/local/history/"+id)) == 0 {
		t.Errorf("the command gave no link: %.2000v", d.model.Requests("perch"))
	}

	fork := made(d.Server, historyPath+id+"/fork", object{"turn": page(d.Server, id, "").Events[1].Turn})
	fork.Run(say("bison"))
	d.remembers("bison", "alpaca")
	equal(t, "the fork's prompts", prompts(t, fork.Events()), []string{"alpaca", "bison"})
}
