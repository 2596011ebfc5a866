// Package commands runs a person's own shell commands in a session's folder. Each has a holder of its own, so it runs
// once and outlives the server. docs/contributing/commands.md describes the parts.
package commands

import (
	"context"
	"encoding/json"
	"time"

	"perch/agents"
	"perch/store"
)

// ShellCommand is one run of a command.
type ShellCommand struct {
	ID      string         `json:"id"`
	Command string         `json:"command"`
	Dir     string         `json:"dir"`
	Owner   string         `json:"owner,omitempty" doc:"The feature that ran it. Absent for one that the person typed."`
	Plain   bool           `json:"plain,omitempty" doc:"It has pipes instead of a terminal."`
	Outside bool           `json:"outside,omitempty" doc:"It ran uncontained, in a contained session."`
	Turn    int64          `json:"turn" doc:"The latest turn that had started."`
	Started time.Time      `json:"started_at"`
	Tree    string         `json:"tree,omitempty" doc:"What the folder held as it started. Absent if that is unknown."`
	Result  *CommandResult `json:"result,omitempty" doc:"Absent while it runs."`
}

// Passed reports whether it came to its end with status 0.
func (c ShellCommand) Passed() bool {
	return c.Result != nil && c.Result.Outcome == Exited && c.Result.Status != nil && *c.Result.Status == 0
}

// The outcomes of a command.
const (
	Exited  = "exited"
	Stopped = "stopped"
	// Lost is for a command that could not start, or whose end nobody saw.
	Lost = "lost"
)

// CommandResult is how a command ended.
type CommandResult struct {
	Outcome string          `json:"outcome" enum:"exited,stopped,lost"`
	Status  *int            `json:"status,omitempty" doc:"As a shell gives it, so 128 and the number for a signal. Absent if unknown."`
	Problem *agents.Problem `json:"problem,omitempty" doc:"Why it was lost, or why perch stopped it unasked."`
	Ended   time.Time       `json:"ended_at" doc:"When perch learned of the end."`
	Tree    string          `json:"tree,omitempty" doc:"What the folder held by then."`
	Output  KeptOutput      `json:"output"`
}

// KeptOutput is the beginning and the end of a finished command's output, one after the other in a blob.
type KeptOutput struct {
	Size     int64  `json:"size" doc:"The bytes that the command printed."`
	Blob     string `json:"blob,omitempty"`
	Head     int64  `json:"head" doc:"How many of the blob's bytes are the beginning."`
	TailFrom int64  `json:"tail_from" doc:"The offset in the output at which the rest of the blob begins."`
}

// CommandStarted is committed before the command's process starts.
type CommandStarted struct{ ShellCommand }

// CommandFinished follows once all of the command's processes are gone.
type CommandFinished struct{ ShellCommand }

func (*CommandStarted) Kind() string  { return "command_started" }
func (*CommandFinished) Kind() string { return "command_finished" }

// A session has a setting for each of its commands, and another while that runs.
const (
	commandKey = "commands:run:"
	openKey    = "commands:open:"
)

// open is what a server needs to take a command over.
type open struct {
	ShellCommand
	// Halt is the session manager's LastHalt at the start.
	Halt int64 `json:"halt"`
}

// Ran is a command with its session.
type Ran struct {
	Session string
	ShellCommand
}

// Since lists the commands of all sessions that have run at any time since an event. One may be listed twice.
func Since(ctx context.Context, db *store.Store, eventID int64) (all []Ran, err error) {
	// In this order, one that ends in between is not missed.
	running, err := store.Settings[open](ctx, db, openKey+"*")
	if err != nil {
		return nil, err
	}
	finished, err := db.Events(ctx, store.EventQuery{AfterID: eventID, Kinds: store.Kinds(&CommandFinished{})})
	if err != nil {
		return nil, err
	}
	for _, r := range running {
		all = append(all, Ran{r.Session, r.Value.ShellCommand})
	}
	for _, e := range finished {
		ran := Ran{Session: e.Session}
		if err := json.Unmarshal(e.Data, &ran.ShellCommand); err != nil {
			return nil, err
		}
		all = append(all, ran)
	}
	return all, nil
}
