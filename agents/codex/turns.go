package codex

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/jsonrpc"
)

// planAsk names the ask that follows a proposed plan. Codex has ended its turn by then, but the session's goes on.
const planAsk = "plan"

type turn struct {
	ID, Status string
	Error      turnError
}

func (c *conversation) Prompt(in agents.Input, out agents.Output) {
	c.Compacts = strings.TrimSpace(in.Text) == "/"+compactCommand.Name
	if c.Compacts {
		c.call(out, "thread/compact/start", object{"threadId": c.Main})
		return
	}
	c.startTurn(in, out)
}

// Steer uses turn/start, which joins a running turn. Unlike turn/steer, it loses nothing if that turn has just ended.
func (c *conversation) Steer(in agents.Input, out agents.Output) {
	c.withdraw(planAsk, out)
	c.startTurn(in, out)
}

func (c *conversation) startTurn(in agents.Input, out agents.Output) {
	if main := c.thread(c.Main); main.Turn == "" {
		main.Model = c.choice().Model
	}
	busy := slices.ContainsFunc(slices.Collect(maps.Values(c.Threads)), func(t *thread) bool { return t.Turn != "" })
	c.AsksToLeave = c.Options.Mode == agents.ModeAuto || c.AsksToLeave && busy
	c.warnOfSandbox(out)
	in.Text = c.mentionSkill(in.Text)
	c.call(out, "turn/start", c.turnParams(userInput(in)))
}

func userInput(in agents.Input) (input []object) {
	for _, image := range in.Images {
		input = append(input, object{
			"type": "image",
			"url":  "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data),
		})
	}
	if in.Text != "" {
		input = append(input, object{"type": "text", "text": in.Text})
	}
	return input
}

func (c *conversation) turnRefused(failure *jsonrpc.Error, out agents.Output) {
	if c.thread(c.Main).Turn != "" {
		c.warn("Codex did not take the message. Send it again after this turn. It said: "+failure.Message, out)
		return
	}
	c.endTurn(agents.OutcomeFailed,
		&agents.Problem{
			Code: agents.CodeAgentFailed, Detail: "Codex refused the prompt: " + failure.Message, Remedy: "Try again.",
		}, out)
}

func (c *conversation) turnStarted(id string, t turn, out agents.Output) {
	c.thread(id).Turn = t.ID
	if id == c.Main {
		out.Emit(&agents.TurnStarted{})
	}
	if c.Stopping {
		c.interruptThread(id, out)
	}
	c.reportTasks(out)
}

func (c *conversation) turnCompleted(id string, t turn, out agents.Output) {
	c.thread(id).Turn = ""
	for _, name := range slices.Sorted(maps.Keys(c.Asks)) {
		if c.Asks[name].Thread == id {
			c.withdraw(name, out)
		}
	}
	c.settleItems(id, t.Status == "completed", out)
	c.reportTasks(out)
	switch {
	case id != c.Main:
	case t.Status == "failed":
		c.endTurn(agents.OutcomeFailed, c.turnProblem(t.Error, out), out)
	case t.Status != "completed":
		c.endTurn(agents.OutcomeStopped, nil, out)
	case c.Plan != "" && !c.Stopping:
		c.Asks[planAsk] = ask{}
		out.Emit(&agents.AskOpened{
			Ask: agents.Ask{ID: planAsk, Type: agents.AskPlan, Plan: &agents.Text{Text: c.Plan}},
		})
		c.Plan = ""
	default:
		c.endTurn(agents.OutcomeCompleted, nil, out)
	}
}

func (c *conversation) endTurn(outcome agents.Outcome, problem *agents.Problem, out agents.Output) {
	out.Emit(&agents.TurnEnded{Outcome: outcome, Problem: problem, Usage: c.Used})
	c.Used, c.Plan, c.Retries, c.Stopping, c.Compacts = nil, "", 0, false, false
}

func (c *conversation) answerPlan(answer agents.Answer, out agents.Output) {
	switch {
	case answer.Allow:
		c.Options.Mode = answer.Mode.ForAgent()
		c.startTurn(agents.Input{Text: "Implement the plan."}, out)
	case answer.Reason != "":
		c.startTurn(agents.Input{Text: answer.Reason}, out)
	default:
		c.endTurn(agents.OutcomeCompleted, nil, out)
	}
}

// Interrupt takes the subagents too, since the session has withdrawn their asks.
func (c *conversation) Interrupt(out agents.Output) {
	_, planned := c.Asks[planAsk]
	c.Stopping = true
	for _, id := range slices.Sorted(maps.Keys(c.Threads)) {
		c.interruptThread(id, out)
	}
	clear(c.Asks)
	sweepAfterStop(c.workspace())
	if planned {
		c.endTurn(agents.OutcomeStopped, nil, out)
	}
}

func (c *conversation) interruptThread(id string, out agents.Output) {
	if turn := c.thread(id).Turn; turn != "" {
		c.call(out, "turn/interrupt", object{"threadId": id, "turnId": turn})
	}
}
