// Package evidence notes which files each command ran on, and tells from that how the project's check stands.
//
// A command's files are listed as it starts and when it has ended. Its result is about a tree only if no file was
// written in between. The check has passed only if its last run exited with 0 on the tree that is there now.
package evidence

import "time"

// The states of a check.
const (
	Unset   = "unset"
	NotRun  = "not_run"
	Running = "running"
	Passed  = "passed"
	Failed  = "failed"
	Stale   = "stale"
	Unknown = "unknown"
)

// Who ran a command.
const (
	ByPerson = "person"
	ByAgent  = "agent"
)

// CheckStatus is how the project's check stands on the files as they are now.
type CheckStatus struct {
	Command string `json:"command" doc:"Empty until it is set."`
	State   string `json:"state" enum:"unset,not_run,running,passed,failed,stale,unknown" doc:"stale: it succeeded on other files."`
	Summary string `json:"summary" doc:"The state in a few words."`
	Reason  string `json:"reason,omitempty" doc:"Why it is unknown."`

	Run     *CommandRun `json:"run,omitempty" doc:"Its last run in this session."`
	Changed int         `json:"changed,omitempty" doc:"How many files differ from those that it ran on, if that is known."`
	Paths   []string    `json:"paths,omitempty" doc:"The first 50 of them, or of those that were written while it ran."`
}

// CheckCommand sets the check.
type CheckCommand struct {
	Command string `json:"command" maxLength:"2000" doc:"Empty for none."`
}

// CommandRun is a command, and the files that it ran on.
type CommandRun struct {
	ID      string    `json:"id" doc:"Of the person's command, or of the agent's tool call."`
	By      string    `json:"by" enum:"person,agent"`
	Command string    `json:"command"`
	Dir     string    `json:"dir,omitempty" doc:"Where it started, if that is known."`
	Turn    int64     `json:"turn"`
	Started time.Time `json:"started_at"`
	Ended   time.Time `json:"ended_at,omitzero"`
	Running bool      `json:"running,omitempty"`
	Status  *int      `json:"status,omitempty" doc:"Its exit status, if it ran to its end and that is known."`
	Before  string    `json:"tree_before,omitempty" doc:"Names the files' content, and after a dot, when each was written. Absent if not known."`
	After   string    `json:"tree_after,omitempty"`
}

// CommandRuns is a session's last commands, newest first.
type CommandRuns struct {
	Runs []CommandRun `json:"runs"`
}
