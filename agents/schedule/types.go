// Package schedule sends a prompt, or starts a loop, at set times. An occurrence is claimed in the database and then
// carried out with keyed commands, so it fires once wherever a crash falls.
package schedule

import (
	"errors"
	"time"

	"perch/agents"
	"perch/agents/loop"
)

// NewSchedule describes a schedule. It needs one of at, cron and reset, and one of dir and session.
type NewSchedule struct {
	Prompt string `json:"prompt" doc:"At most 64 KiB."`

	At           time.Time     `json:"at,omitzero" required:"false" doc:"Run once, at this time."`
	Cron         string        `json:"cron,omitempty" maxLength:"200" doc:"Five fields, or a word such as @daily."`
	Zone         string        `json:"zone,omitempty" maxLength:"100" doc:"For cron: a name such as Europe/Berlin. The machine's by default."`
	Reset        *ResetTrigger `json:"reset,omitempty"`
	GraceSeconds int64         `json:"grace_seconds,omitempty" minimum:"0" maximum:"2592000" doc:"How late a run may start. An hour by default, and at least a minute."`

	Dir     string           `json:"dir,omitempty" maxLength:"4096" doc:"Each run gets a new session in this folder."`
	Session string           `json:"session,omitempty" maxLength:"100" doc:"Each run goes to this session."`
	Agent   string           `json:"agent,omitempty" maxLength:"100"`
	Account string           `json:"account,omitempty" maxLength:"100" doc:"An existing session is switched to it, as to mode and model."`
	Mode    agents.Mode      `json:"mode,omitempty" enum:"ask,accept_edits,plan,auto,contained,yolo" doc:"For a new session: by default contained, in a worktree, where that is available, and otherwise accept_edits."`
	Model   string           `json:"model,omitempty" maxLength:"200"`
	Loop    *loop.LoopLimits `json:"loop,omitempty" doc:"Run the prompt as a loop's task."`
}

// ResetTrigger fires when a quota window of the schedule's account resets.
type ResetTrigger struct {
	WindowMinutes int64 `json:"window_minutes,omitempty" minimum:"0" doc:"The window's length. By default the one that is spent, or else the one that is shorter than a day."`
	OffsetSeconds int64 `json:"offset_seconds,omitempty" minimum:"0" maximum:"604800" doc:"How long after the reset."`
	Repeat        bool  `json:"repeat,omitempty" doc:"Also at each later reset that the agent reports."`
}

// Schedule is a schedule as it stands.
type Schedule struct {
	ID string `json:"id"`
	NewSchedule
	State   State         `json:"state" enum:"active,waiting,paused,broken,done" doc:"A waiting one has seen no reset to pin itself to. A broken one lacks something."`
	Lacks   string        `json:"lacks,omitempty" enum:"session,folder,agent,account" doc:"What it needs that has been removed."`
	Detail  string        `json:"detail,omitempty" doc:"Why it waits, is paused or is broken."`
	Next    time.Time     `json:"next_at,omitzero"`
	Created time.Time     `json:"created_at"`
	Runs    []ScheduleRun `json:"runs" doc:"The last 50, the latest first."`
}

// State is whether a schedule will fire.
type State string

const (
	Active  State = "active"
	Waiting State = "waiting"
	Paused  State = "paused"
	Broken  State = "broken"
	Done    State = "done"
)

// ScheduleRun is what became of one occurrence.
type ScheduleRun struct {
	Due     time.Time `json:"due_at"`
	Started time.Time `json:"started_at,omitzero"`
	Outcome Outcome   `json:"outcome" enum:"running,completed,stopped,failed,interrupted,skipped"`
	Detail  string    `json:"detail,omitempty"`
	Session string    `json:"session,omitempty"`
}

// Outcome is a turn's outcome, or one of the two below.
type Outcome = agents.Outcome

const (
	Running Outcome = "running"
	Skipped Outcome = "skipped"
)

// refusal is the problem in an error that trying again would not cure.
func refusal(err error) *agents.Problem {
	if p, ok := errors.AsType[*agents.Problem](err); ok && p.Code != agents.CodeUnavailable &&
		p.Code != agents.CodeDiskFull {
		return p
	}
	return nil
}
