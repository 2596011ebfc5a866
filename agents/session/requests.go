package session

import "perch/agents"

// Caller says who gives a command.
type Caller struct {
	Key    string // makes the command safe to repeat; empty for none
	Name   string // the device or channel, recorded with answers
	Author string // the feature that sends a prompt; empty for the owner
	// Confined marks a prompt that runs under the spec's confinement, as do its retry and its continuation.
	Confined bool
}

// NewSession describes a session to create.
type NewSession struct {
	Dir       string      `json:"dir" maxLength:"4096" doc:"An existing folder: absolute, or starting with ~."`
	Agent     string      `json:"agent,omitempty" doc:"claude-code by default."`
	Account   string      `json:"account,omitempty" maxLength:"100" doc:"The agent's default account by default."`
	Model     string      `json:"model,omitempty" maxLength:"200"`
	Effort    string      `json:"effort,omitempty" maxLength:"50"`
	Mode      agents.Mode `json:"mode,omitempty" enum:"ask,accept_edits,plan,auto,yolo" doc:"The machine's default mode by default."`
	Title     string      `json:"title,omitempty" maxLength:"200" doc:"Taken from the first prompt by default."`
	Workspace string      `json:"workspace,omitempty" maxLength:"200"`
	Prompt    string      `json:"prompt,omitempty" doc:"A first prompt, queued in the same commit."`

	Worktree *NewWorktree `json:"worktree,omitempty"`
}

// Changes to a session. Absent fields stay as they are.
type Changes struct {
	Title     *string `json:"title,omitempty" maxLength:"200"`
	Workspace *string `json:"workspace,omitempty" maxLength:"200"`
	Pinned    *bool   `json:"pinned,omitempty"`
	Archived  *bool   `json:"archived,omitempty"`
	Muted     *bool   `json:"muted,omitempty"`

	Account             *string             `json:"account,omitempty" maxLength:"100" doc:"The conversation moves with it, after the running turn."`
	Model               *string             `json:"model,omitempty" maxLength:"200"`
	Effort              *string             `json:"effort,omitempty" maxLength:"50"`
	Mode                *agents.Mode        `json:"mode,omitempty" enum:"ask,accept_edits,plan,auto,yolo"`
	AutoApproveWrites   *bool               `json:"auto_approve_writes,omitempty"`
	AutoApproveCommands *bool               `json:"auto_approve_commands,omitempty"`
	Allowlist           *[]agents.Allowance `json:"allowlist,omitempty" maxItems:"500"`
	ExtraDirs           *[]string           `json:"extra_dirs,omitempty" maxItems:"20"`
}

// NewPrompt is a prompt to queue. It needs text or an attachment.
type NewPrompt struct {
	Text        string              `json:"text" doc:"At most 1 MiB."`
	Attachments []agents.Attachment `json:"attachments,omitempty" maxItems:"20" doc:"As given by uploads to this session."`

	// IfIdle refuses the prompt with CodeBusy instead of letting it wait behind other work.
	IfIdle bool `json:"if_idle,omitempty" doc:"Refuse with busy instead of waiting behind other work."`
}

// ResumeAction is a way to go on after trouble.
type ResumeAction string

const (
	ResumeContinue ResumeAction = "continue" // tell the agent to carry on
	ResumeRetry    ResumeAction = "retry"    // send the last turn's prompt again
	ResumeQueue    ResumeAction = "queue"    // only let the queue run
	ResumeFresh    ResumeAction = "fresh"    // leave the agent's conversation behind
)

// Reply is the outcome of a command.
type Reply struct {
	Session  agents.Session  `json:"session"`
	Prompt   *agents.Prompt  `json:"prompt,omitempty" doc:"The prompt that the command queued."`
	Returned []agents.Prompt `json:"returned,omitempty" doc:"The prompts that a stop took off the queue."`
}

// Settings are the machine's preferences for sessions.
type Settings struct {
	DefaultMode agents.Mode `json:"default_mode" enum:"ask,accept_edits,plan,auto,yolo"`
}

// Agent is an agent that this machine knows.
type Agent struct {
	agents.Info
	Problem *agents.Problem `json:"problem,omitempty" doc:"Why it cannot be started."`
}

// Page is a run of a session's events, in order.
type Page struct {
	Epoch  string         `json:"epoch"`
	Events []agents.Event `json:"events"`
	More   bool           `json:"more" doc:"More events lie in the direction of paging."`
}

// Delta is a piece of an open message.
type Delta struct {
	Item     string `json:"item"`
	Thinking bool   `json:"thinking,omitempty"`
	Offset   int    `json:"offset" doc:"UTF-8 bytes before this piece. 0 starts the message afresh."`
	Text     string `json:"text"`
}

// Cursor is a place in one database's log: a seq in a session, or an event id in the session list.
type Cursor struct {
	Epoch string `json:"epoch,omitempty"`
	After int64  `json:"after,omitempty"`
}
