package agents

import "strings"

// Caller says who gives a command.
type Caller struct {
	Key    string // makes the command safe to repeat; empty for none
	Actor  string // recorded with the events; "perch" if empty
	Name   string // the device or channel, recorded with answers
	Author string // the feature that sends a prompt; empty for the owner
	// Confined marks a prompt that runs under the spec's confinement, as do its retry and its continuation.
	Confined bool
}

// NewSession describes a session to create.
type NewSession struct {
	Dir       string `json:"dir" maxLength:"4096" doc:"An existing folder: absolute, or starting with ~."`
	Agent     string `json:"agent,omitempty" doc:"The first of the machine's agents by default."`
	Account   string `json:"account,omitempty" maxLength:"100" doc:"The agent's default account by default."`
	Model     string `json:"model,omitempty" maxLength:"200"`
	Effort    string `json:"effort,omitempty" maxLength:"50"`
	Mode      Mode   `json:"mode,omitempty" enum:"ask,accept_edits,plan,auto,contained,yolo" doc:"The machine's default mode by default."`
	Title     string `json:"title,omitempty" maxLength:"200" doc:"Taken from the first prompt by default."`
	Workspace string `json:"workspace,omitempty" maxLength:"200"`
	Prompt    string `json:"prompt,omitempty" doc:"A first prompt, queued in the same commit."`

	Worktree *NewWorktree `json:"worktree,omitempty"`
	InPlace  bool         `json:"in_place,omitempty" doc:"In Contained mode: work in the folder itself, not in a new worktree."`
}

// Changes to a session. Absent fields stay as they are.
type Changes struct {
	Title     *string `json:"title,omitempty" maxLength:"200"`
	Workspace *string `json:"workspace,omitempty" maxLength:"200"`
	Pinned    *bool   `json:"pinned,omitempty"`
	Archived  *bool   `json:"archived,omitempty"`
	Muted     *bool   `json:"muted,omitempty"`

	Dir                 *string      `json:"dir,omitempty" maxLength:"4096" doc:"The new place of a folder that was moved or renamed."`
	Account             *string      `json:"account,omitempty" maxLength:"100" doc:"The conversation moves with it, after the running turn."`
	Model               *string      `json:"model,omitempty" maxLength:"200"`
	Effort              *string      `json:"effort,omitempty" maxLength:"50"`
	Mode                *Mode        `json:"mode,omitempty" enum:"ask,accept_edits,plan,auto,contained,yolo"`
	AutoApproveWrites   *bool        `json:"auto_approve_writes,omitempty"`
	AutoApproveCommands *bool        `json:"auto_approve_commands,omitempty"`
	Allowlist           *[]Allowance `json:"allowlist,omitempty" maxItems:"500"`
	ExtraDirs           *[]string    `json:"extra_dirs,omitempty" maxItems:"20"`
}

// NewPrompt is a prompt to queue. It needs text or an attachment.
type NewPrompt struct {
	Text        string       `json:"text" doc:"At most 1 MiB."`
	Attachments []Attachment `json:"attachments,omitempty" maxItems:"20" doc:"As given by uploads to this session."`
	Quotes      bool         `json:"quotes,omitempty" doc:"It quotes files or output, so a guest sees it only through a link with details."`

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
	Session  Session  `json:"session"`
	Prompt   *Prompt  `json:"prompt,omitempty" doc:"The prompt that the command queued."`
	Returned []Prompt `json:"returned,omitempty" doc:"The prompts that a stop took off the queue."`
}

// NewWorktree asks for a session in a git worktree of its own.
type NewWorktree struct {
	Branch string `json:"branch,omitempty" maxLength:"200" doc:"The new branch. By default it is named after the session's title."`
	Base   string `json:"base,omitempty" maxLength:"200" doc:"The branch to start from and merge into. By default the project's, or else the folder's."`
	Setup  string `json:"setup,omitempty" maxLength:"10000" doc:"A shell command to run in it before the agent first starts. By default, the project's."`
	From   string `json:"from,omitempty" maxLength:"200" doc:"Go on with this branch, local or on the remote, instead of making one."`
	Pull   int    `json:"pull,omitempty" minimum:"0" doc:"Go on with the branch of the pull request that has this number."`
}

// CheckPrompt refuses one that is empty or too long.
func CheckPrompt(text string, attachments []Attachment) error {
	if strings.TrimSpace(text) == "" && len(attachments) == 0 {
		return Problemf(CodeInvalid, "The prompt is empty.").
			WithRemedy("Write something, or attach a file.")
	}
	return CheckLength(text)
}

// CheckLength refuses a text that is too long for a prompt.
func CheckLength(text string) error {
	if len(text) > MaxPromptBytes {
		return Problemf(CodeTooLarge, "The prompt has %d bytes. The limit is 1 MiB.", len(text)).
			WithRemedy("Attach the text as a file instead.")
	}
	return nil
}
