// Package ship takes a session's work from its files to its base branch, one step at a time, with the person's own git
// and their forge. Nothing here happens unasked but looking.
package ship

import (
	"github.com/danielgtaylor/huma/v2"

	"perch/agents"
	"perch/agents/forge"
)

// Step is one thing that can be done.
type Step string

// The steps.
const (
	Commit    Step = "commit"
	Push      Step = "push"
	ForcePush Step = "force_push"
	Pull      Step = "pull"
	Update    Step = "update"
	Abort     Step = "abort"
	NewBranch Step = "new_branch"
	OpenPull  Step = "open_pull"
	MergePull Step = "merge_pull"
	MergeHere Step = "merge_here"
	PushBase  Step = "push_base"
	CleanUp   Step = "clean_up"

	// These send the agent a prompt.
	Resolve     Step = "resolve"
	FixHook     Step = "fix_hook"
	FixChecks   Step = "fix_checks"
	FixComments Step = "fix_comments"
)

// Schema lists the steps in the API's description.
func (Step) Schema(huma.Registry) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeString}
	for _, step := range []Step{Commit, Push, ForcePush, Pull, Update, Abort, NewBranch, OpenPull, MergePull, MergeHere,
		PushBase, CleanUp, Resolve, FixHook, FixChecks, FixComments} {
		schema.Enum = append(schema.Enum, string(step))
	}
	return schema
}

const (
	// CodeHookFailed is the code of a step that one of the person's hooks refused.
	CodeHookFailed = "hook_failed"
	// CodeNotNow refuses a step that has been taken, or that does not fit how things stand.
	CodeNotNow = "not_now"
)

// How far work has come.
const (
	Uncommitted = "uncommitted"
	Committed   = "committed"
	Pushed      = "pushed"
	Conflicted  = "conflicted"
	Merged      = "merged"
)

// ShipStatus is where a session's work stands, and what can be done next.
type ShipStatus struct {
	Summary string `json:"summary" doc:"In a few words. Empty outside a repository."`
	Next    Step   `json:"next,omitempty" doc:"Absent when there is nothing to do but wait."`
	Others  []Step `json:"others" doc:"The other steps that would be taken now."`
	Busy    bool   `json:"busy,omitempty" doc:"An agent is at work in this checkout, so steps that touch its files are refused."`

	Branch string `json:"branch,omitempty"`
	Base   string `json:"base,omitempty"`
	Remote string `json:"remote,omitempty"`
	Head   string `json:"head,omitempty" doc:"The last commit."`
	Pushed string `json:"pushed,omitempty" doc:"The remote branch's last commit, as it was last seen."`
	Link   string `json:"link,omitempty" doc:"The remote's likely page for opening a pull request, once the branch is pushed."`
	Forge  bool   `json:"forge,omitempty" doc:"The remote is on a connected forge."`

	Files     []string `json:"files,omitempty" doc:"The first 1,000 that are uncommitted, from the top of the checkout."`
	FileCount int      `json:"file_count,omitempty"`
	Conflicts []string `json:"conflicts,omitempty"`
	UnderWay  string   `json:"under_way,omitempty" doc:"The merge, rebase, cherry-pick or revert that is not finished."`
	Ahead     int      `json:"ahead,omitempty" doc:"Commits that the base lacks."`
	Unpushed  int      `json:"unpushed,omitempty"`
	Incoming  []string `json:"incoming,omitempty" doc:"The subjects of the remote branch's commits that this one lacks, as last fetched."`
	Ignored   []string `json:"ignored,omitempty" doc:"What git ignores, and clean_up would remove with the worktree."`

	Pull    *PullStatus     `json:"pull,omitempty"`
	Run     *StepRun        `json:"run,omitempty" doc:"The step that runs, or the last if it has failed."`
	Problem *agents.Problem `json:"problem,omitempty" doc:"Why the pull request's state may be out of date."`
}

// PullStatus is a pull request as it was last seen.
type PullStatus struct {
	forge.Pull
	Checks   []forge.PullCheck   `json:"checks,omitempty"`
	Comments []forge.PullComment `json:"comments,omitempty" doc:"The first 50 that have not been sent to the agent."`
}

// StepRun is a step that runs git.
type StepRun struct {
	Step    Step            `json:"step"`
	Command string          `json:"command" doc:"The id of the session's command that has its output."`
	Done    bool            `json:"done"`
	Problem *agents.Problem `json:"problem,omitempty"`
}

// StepRequest asks for a step. Each takes only the fields that name it.
type StepRequest struct {
	Step Step   `json:"step"`
	Head string `json:"head,omitempty" maxLength:"64" doc:"The status's. If it is given, the step is refused once there is another."`

	Message  string   `json:"message,omitempty" maxLength:"20000" doc:"commit: the message. By default, the draft's."`
	Files    []string `json:"files,omitempty" maxItems:"1000" doc:"commit: some of the status's. By default, all."`
	Title    string   `json:"title,omitempty" maxLength:"250" doc:"open_pull: with body. Without it, the draft fills in both."`
	Body     string   `json:"body,omitempty" maxLength:"60000"`
	Lease    string   `json:"lease,omitempty" maxLength:"64" doc:"force_push: the status's pushed. Nothing else is overwritten."`
	Method   string   `json:"method,omitempty" enum:"merge,squash,rebase" doc:"merge_pull: by default the draft's first."`
	Comments []string `json:"comments,omitempty" maxItems:"50" doc:"fix_comments: the ids of those that were read."`
}

// ShipDraft is what perch proposes for the steps that take words.
type ShipDraft struct {
	Message string   `json:"message"`
	Title   string   `json:"title"`
	Body    string   `json:"body"`
	Methods []string `json:"methods,omitempty" doc:"With an open pull request: the ways to merge it that its repository allows."`
}
