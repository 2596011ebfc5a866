package claude_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/agenttest/isolate"
	"perch/agents/claude"
)

// startDirect runs the real Claude Code for a recorder, with no session between
// them. The function that it returns passes frames both ways until its condition holds.
func startDirect(t *testing.T, r *recorder, model *agenttest.Model) (until func(func() bool)) {
	command, err := claude.New().Command(r.launch)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	env := slices.Concat(isolate.Env(), model.Claude(t),
		[]string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "CLAUDE_CODE_ENABLE_TASKS=1"})
	cmd := exec.CommandContext(ctx, agents.Getenv(env, "CLAUDE_BIN"), command.Args...)
	cmd.Env, cmd.Dir = env, r.launch.Spec.Dir
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { cancel(); _ = cmd.Wait() })
	lines := bufio.NewReader(stdout)
	return func(holds func() bool) {
		for !holds() {
			for ; len(r.frames) > 0; r.frames = r.frames[1:] {
				fmt.Fprintln(stdin, r.frames[0])
			}
			line, err := lines.ReadString('\n')
			r.read(line)
			if err != nil || r.failure != nil {
				t.Fatal(err, r.failure)
			}
		}
	}
}

func TestAConfinedRunShowsCallsThatNeverAsk(t *testing.T) {
	model, dir := agenttest.Start(t), t.TempDir()
	write(t, filepath.Join(dir, "secret.txt"), "swordfish")
	r := &recorder{t: t, launch: agents.Launch{Run: "run", Spec: agents.Spec{Dir: dir}, FilesDir: t.TempDir()}}
	until := startDirect(t, r, model)
	r.do(func(c agents.Conversation) { c.Start(r) })
	until(func() bool { return r.ready })
	prompt := func(words string, steps ...step) (ended func() bool) {
		r.events = nil
		r.do(func(c agents.Conversation) {
			c.Prompt(agents.Input{ID: uuid.NewString(), Text: agenttest.Prompt(words, steps...)}, r)
		})
		return func() bool { return len(emitted[*agents.TurnEnded](r)) > 0 }
	}

	until(prompt("List.",
		step{Call: call{Tool: "TaskCreate", Input: object{"subject": "One", "description": "-"}}},
		step{Call: call{Tool: "TaskCreate", Input: object{"subject": "Two", "description": "-"}}},
		step{Call: call{Tool: "TaskUpdate", Input: object{"taskId": "1", "status": "completed"}}}))
	calls := emitted[*agents.ToolCalled](r)
	if todos := calls[len(calls)-1].Call.Todos; !slices.Equal(todos,
		[]agents.Todo{{Text: "One", Status: "done"}, {Text: "Two", Status: "pending"}}) {
		t.Errorf("to-dos %+v", todos)
	}

	r = &recorder{t: t, launch: r.launch}
	r.launch.Confined = true
	r.check = func(agents.ToolCall) agents.Verdict {
		return agents.Verdict{Effect: agents.EffectDeny, Reason: "Not for guests."}
	}
	until = startDirect(t, r, model)
	r.do(func(c agents.Conversation) { c.Start(r) })
	until(func() bool { return r.ready })
	until(prompt("See @secret.txt now.", step{Call: call{Read: "secret.txt"}}))
	denied := slices.DeleteFunc(emitted[*agents.ToolFinished](r), func(f *agents.ToolFinished) bool {
		return !strings.Contains(f.Output.Text, "Not for guests.")
	})
	if len(denied) != 1 || len(model.Requests("swordfish")) > 0 {
		t.Errorf("%d reads were denied, and the secret is in %d requests", len(denied),
			len(model.Requests("swordfish")))
	}
}
