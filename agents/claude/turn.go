package claude

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"perch/agents"
)

// turn is perch's turn. It spans several of Claude Code's when a prompt waits behind one: a message that was steered
// too late, or a prompt that met a turn which Claude Code began by itself.
type turn struct {
	Open    bool     `json:"open"`
	Working bool     `json:"working"`           // Claude Code owes a result
	Waiting []string `json:"waiting,omitempty"` // prompts that it has not started on
	Stopped bool     `json:"stopped,omitempty"`

	Error      string `json:"error,omitempty"`
	ErrorText  string `json:"error_text,omitempty"`
	Spent      bool   `json:"spent,omitempty"`
	SpentModel string `json:"spent_model,omitempty"`

	Ending agents.TurnEnded `json:"ending"` // what its results add up to
}

type lifecycleFrame struct {
	Prompt string `json:"command_uuid"`
	State  string
	Wakeup string `json:"wakeup_source"`
}

type resultFrame struct {
	IsError  bool `json:"is_error"`
	Result   string
	Errors   []string
	Subtype  string
	Reason   string                `json:"terminal_reason"`
	APIError string                `json:"api_error"`
	Status   int                   `json:"api_error_status"`
	Prompts  []string              `json:"user_message_uuids"`
	Usage    map[string]modelUsage `json:"model_usage_since_last_result"`
	Totals   map[string]modelUsage `json:"modelUsage"`
}

type modelUsage struct {
	InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens int64
	CostUSD                                                                   float64
}

func (c *conversation) Prompt(in agents.Input, out agents.Output) {
	c.Turn.Open = true
	c.Steer(in, out)
	c.askForTitle(in.Text, out)
}

func (c *conversation) Steer(in agents.Input, out agents.Output) {
	var blocks []object
	for _, image := range in.Images {
		blocks = append(blocks, object{
			"type": "image", "source": object{"type": "base64", "media_type": image.MediaType, "data": image.Data},
		})
	}
	var body any = in.Text
	if strings.TrimSpace(in.Text) == "" {
		body = blocks
	} else if blocks != nil {
		body = append(blocks, object{"type": "text", "text": in.Text})
	}
	frame := object{
		"type": "user", "uuid": in.ID, "parent_tool_use_id": nil, "message": object{"role": "user", "content": body},
	}
	if c.launch.Confined {
		// Otherwise @path sends a file to the model with no call that perch could check.
		frame["client_composed"] = true
	}
	c.Turn.Waiting = append(c.Turn.Waiting, in.ID)
	out.Write(encode(frame))
}

func (c *conversation) Interrupt(out agents.Output) {
	c.Turn.Stopped = true
	clear(c.Asks)
	c.send(out, request{Subtype: "interrupt"}, object{"cancel_queued": true})
}

// begin notes that Claude Code is at work, with or without a prompt.
func (c *conversation) begin(out agents.Output) {
	if !c.Turn.Open {
		out.Emit(&agents.TurnStarted{})
	}
	c.Turn.Open, c.Turn.Working = true, true
}

func (c *conversation) lifecycle(frame lifecycleFrame, out agents.Output) {
	c.Lifecycle = true
	if frame.State == "started" && frame.Wakeup != "" {
		c.begin(out)
		c.woke(out)
	}
	i := slices.Index(c.Turn.Waiting, frame.Prompt)
	if i < 0 || frame.State == "queued" {
		return
	}
	c.Turn.Waiting = slices.Delete(c.Turn.Waiting, i, i+1)
	if frame.State == "started" {
		c.begin(out)
		return
	}
	// A prompt that is dropped before it starts gets no result.
	if !c.Turn.Working && len(c.Turn.Waiting) == 0 {
		c.conclude(&agents.Problem{
			Code: agents.CodeAgentFailed, Detail: "Claude Code dropped the prompt without running it.",
			Remedy: "Send it again.",
		}, c.Turn.Stopped)
		c.end(out)
	}
}

func (c *conversation) result(frame resultFrame, out agents.Output) {
	if !c.Ready {
		out.Fail(c.launchProblem(frame.detail()))
		return
	}
	if !c.Turn.Open {
		return
	}
	c.count(c.usageOf(frame, out))
	var problem *agents.Problem
	if frame.IsError {
		problem = c.turnProblem(frame)
	} else if frame.Reason == "hook_stopped" {
		problem = agents.Problemf("hook_stopped", "A hook in your Claude Code settings stopped this turn.").
			WithRemedy("Deal with its cause, then continue.")
	} else if c.Turn.Error != "" {
		notify(out, agents.LevelWarning, agents.CodeModelFailed, c.Turn.ErrorText, "")
	}
	c.conclude(problem, strings.HasPrefix(frame.Reason, "aborted"))
	c.Turn.Working, c.Turn.Error, c.Turn.ErrorText = false, "", ""
	c.Turn.Waiting = slices.DeleteFunc(c.Turn.Waiting, func(id string) bool {
		return slices.Contains(frame.Prompts, id)
	})
	if len(c.Turn.Waiting) == 0 || !c.Lifecycle {
		c.end(out)
	} else if failure := c.Turn.Ending.Problem; failure != nil {
		out.Emit(&agents.Notice{Level: agents.LevelError, Problem: *failure})
	}
}

func (c *conversation) conclude(problem *agents.Problem, stopped bool) {
	switch ending := &c.Turn.Ending; {
	case stopped:
		ending.Outcome, ending.Problem = agents.OutcomeStopped, nil
	case problem != nil:
		ending.Outcome, ending.Problem = agents.OutcomeFailed, problem
	default:
		ending.Outcome, ending.Problem = agents.OutcomeCompleted, nil
	}
}

func (c *conversation) end(out agents.Output) {
	ending := c.Turn.Ending
	c.Turn, c.Streaming, c.Plan = turn{}, nil, ""
	maps.DeleteFunc(c.Watched, func(_ string, call agents.ToolCall) bool { return call.Parent == "" })
	out.Emit(&ending)
	c.forgetOverdue()
	c.measure(out)
	if c.Toolset.Starting {
		c.listServers(out)
	}
}

// count uses the figures since the last result. The running totals jump at a resume, a kill and a /clear.
func (c *conversation) count(usage map[string]modelUsage) {
	ending := &c.Turn.Ending
	for _, model := range slices.Sorted(maps.Keys(usage)) {
		i := slices.IndexFunc(ending.Usage, func(u agents.Usage) bool { return u.Model == model })
		if i < 0 {
			i, ending.Usage = len(ending.Usage), append(ending.Usage, agents.Usage{Model: model})
		}
		sum, used := &ending.Usage[i], usage[model]
		sum.Input += used.InputTokens
		sum.Output += used.OutputTokens
		sum.CacheRead += used.CacheReadInputTokens
		sum.CacheWrite += used.CacheCreationInputTokens
		ending.CostUSD = agents.AddCost(ending.CostUSD, used.CostUSD)
	}
	// Claude Code gives a model that it does not know the price of one of its own.
	if p := c.launch.Provider; p != nil && len(usage) > 0 {
		ending.CostUSD = p.Cost(ending.Usage)
	}
}

func (frame resultFrame) detail() string {
	return cmp.Or(frame.Result, strings.Join(frame.Errors, " "),
		"Claude Code ended with "+cmp.Or(frame.Reason, frame.Subtype, "an error")+".")
}

func (c *conversation) turnProblem(frame resultFrame) *agents.Problem {
	if problem := c.providerProblem(frame.Status, frame.detail()); problem != nil {
		return problem
	}
	problem := &agents.Problem{Code: agents.CodeAgentFailed, Detail: frame.detail(), Remedy: "Try again."}
	switch cause := c.Turn.Error; {
	case c.Turn.SpentModel != "" && (cause == "rate_limit" || frame.APIError == "usage_limit_reached"):
		problem.Code = agents.CodeModelSpent
		problem.Remedy = "Only the quota for " + c.Turn.SpentModel + " is spent. Choose another model, or wait."
	case frame.APIError == "usage_limit_reached", c.Turn.Spent && cause == "rate_limit":
		problem.Code, problem.Remedy = agents.CodeQuotaSpent, "Continue when the quota resets, or on another account."
	case cause == "authentication_failed", frame.Status == http.StatusUnauthorized:
		problem.Code, problem.Remedy = agents.CodeSignedOut, signIn+" Then retry."
	case cause == "rate_limit", frame.Status == http.StatusTooManyRequests:
		problem.Code, problem.Remedy = agents.CodeRateLimited, "Wait a little, then retry."
	case strings.HasPrefix(problem.Detail, "Prompt is too long"):
		problem.Code, problem.Remedy = agents.CodeModelFailed, "Send /compact, or start a new session."
	case cause != "", frame.Reason == "api_error":
		problem.Code = agents.CodeModelFailed
	}
	return problem
}

func (c *conversation) launchProblem(detail string) *agents.Problem {
	if c.launch.Resume != "" {
		return &agents.Problem{Code: agents.CodeResumeFailed,
			Detail: "Claude Code could not resume this conversation. " + detail,
			Remedy: "Your prompt is kept. Put the conversation's file back and retry, or go on in a new " +
				"conversation, without the agent's memory."}
	}
	return &agents.Problem{
		Code: agents.CodeAgentFailed, Detail: "Claude Code could not start. " + detail,
		Remedy: "Your prompt is kept. Try again once the cause is gone.",
	}
}
