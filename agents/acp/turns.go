package acp

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/jsonrpc"
)

// turn is one turn of the session. It may take several of the agent's prompts.
type turn struct {
	Held     []object        `json:"held,omitempty"`    // content that waits for the settings
	Applied  []string        `json:"applied,omitempty"` // the categories that have been sent
	Reasons  []string        `json:"reasons,omitempty"` // of denials, owed to the model
	Stopping bool            `json:"stopping,omitempty"`
	Problem  *agents.Problem `json:"problem,omitempty"`
	Usage    []agents.Usage  `json:"usage,omitempty"`
	Cost     *float64        `json:"cost,omitempty"`
}

func (t *turn) count(usage agents.Usage) {
	i := slices.IndexFunc(t.Usage, func(u agents.Usage) bool { return u.Model == usage.Model })
	if i < 0 {
		t.Usage = append(t.Usage, usage)
		return
	}
	sum := &t.Usage[i]
	sum.Input, sum.Output = sum.Input+usage.Input, sum.Output+usage.Output
	sum.CacheRead, sum.CacheWrite = sum.CacheRead+usage.CacheRead, sum.CacheWrite+usage.CacheWrite
}

func (t *turn) charge(usd float64) { t.Cost = agents.AddCost(t.Cost, usd) }

func (c *conversation) Prompt(in agents.Input, out agents.Output) {
	c.Turn = &turn{Problem: c.unchosenModel()}
	if c.Turn.Problem == nil {
		c.Turn.Held = c.content(in, out)
	}
	c.advance(out)
}

// Steer sends a second prompt, which OpenCode takes into the running turn. It replies to both at the turn's end.
func (c *conversation) Steer(in agents.Input, out agents.Output) {
	if c.Turn.Held != nil {
		c.Turn.Held = append(c.Turn.Held, c.content(in, out)...)
	} else {
		c.send(c.content(in, out), out)
	}
}

func (c *conversation) content(in agents.Input, out agents.Output) (blocks []object) {
	if c.OpenCode != nil {
		in.Text = c.OpenCode.prepare(in.Text)
	}
	if len(in.Images) > 0 && !c.Images {
		c.warn(out, agents.CodeUnsupported, "%s takes no pictures, so the prompt went without them.", c.info.Title)
		in.Images = nil
	}
	if in.Text != "" || in.Images == nil {
		blocks = append(blocks, object{"type": "text", "text": in.Text})
	}
	for _, image := range in.Images {
		blocks = append(blocks, object{"type": "image", "mimeType": image.MediaType, "data": image.Data})
	}
	return blocks
}

func (c *conversation) send(content []object, out agents.Output) {
	out.Emit(&agents.ConversationBound{ID: c.Session})
	c.request(out, "session/prompt", "", object{"sessionId": c.Session, "prompt": content})
}

// advance takes the turn's next step, unless it waits for the agent.
func (c *conversation) advance(out agents.Output) {
	t := c.Turn
	switch {
	case t == nil || slices.ContainsFunc([]string{"session/prompt", setOption, setModel, setMode}, c.Peer.Awaits):
	case t.Held != nil:
		if !c.applyNext(out) {
			c.send(t.Held, out)
			t.Held = nil
		}
	case c.OpenCode != nil && c.OpenCode.Busy: // its last events are still on their way
	case t.Reasons != nil && !t.Stopping && t.Problem == nil:
		c.finishMessage(out)
		c.send([]object{{"type": "text", "text": "I denied that, because: " + strings.Join(t.Reasons, "\n")}}, out)
		t.Reasons = nil
	default:
		c.endTurn(out)
	}
}

func (c *conversation) promptReplied(result json.RawMessage, failure *jsonrpc.Error, out agents.Output) {
	reply := jsonrpc.Decode[struct {
		StopReason string
		Usage      *struct{ InputTokens, OutputTokens, ThoughtTokens, CachedReadTokens, CachedWriteTokens int64 }
	}](result)
	if u := reply.Usage; u != nil && c.OpenCode == nil { // OpenCode's covers its last call only
		c.Turn.count(agents.Usage{Model: cmp.Or(c.current(categoryModel), c.info.Name), Input: u.InputTokens,
			Output: u.OutputTokens + u.ThoughtTokens, CacheRead: u.CachedReadTokens, CacheWrite: u.CachedWriteTokens})
	}
	if failure != nil {
		c.Turn.Problem = cmp.Or(c.Turn.Problem, c.promptProblem(failure))
	} else if cause := cutShort[reply.StopReason]; cause != "" {
		c.warn(out, reply.StopReason, "%s", cause)
	}
	c.advance(out)
}

var cutShort = map[string]string{
	"max_tokens":        "The reply was cut off at the model's limit of tokens.",
	"max_turn_requests": "The agent stopped at its limit of model calls for one turn.",
	"refusal":           "The model refused to go on.",
}

func (c *conversation) endTurn(out agents.Output) {
	t := c.Turn
	ended := &agents.TurnEnded{Outcome: agents.OutcomeCompleted, Usage: t.Usage, CostUSD: t.Cost}
	switch {
	case t.Stopping:
		ended.Outcome = agents.OutcomeStopped
	case t.Problem != nil:
		ended.Outcome, ended.Problem = agents.OutcomeFailed, t.Problem
	default:
		c.finishMessage(out)
	}
	c.withdraw(out, func(ask) bool { return true })
	out.Emit(ended)
	c.Turn, c.Catalog, c.Message, c.Finished = nil, nil, openMessage{}, nil
	clear(c.Calls)
}

// Interrupt answers the open asks at once, since an agent holds its next ask back until it has.
func (c *conversation) Interrupt(out agents.Output) {
	if c.Turn == nil {
		return
	}
	c.Turn.Stopping, c.Turn.Held = true, nil
	c.cancel(out)
	c.withdraw(out, func(ask) bool { return true })
	c.advance(out)
}

func (c *conversation) cancel(out agents.Output) {
	jsonrpc.Notify(out, "session/cancel", object{"sessionId": c.Session})
}
