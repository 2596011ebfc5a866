// Package run is one process of a session: what is stored of it, and the attachment through which its output becomes
// events. A new server takes a run over from its record.
package run

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"perch/agents"
	"perch/agents/holder"
	"perch/agents/hosts"
	"perch/agents/policy"
	"perch/agents/policy/trust"
)

// Record is the stored state of a session's process.
type Record struct {
	Launch agents.Launch `json:"launch"`
	Config trust.Loaded  `json:"config,omitzero"`
	// At is how far the spool has been turned into events.
	At checkpoint `json:"at"`
	// Replaying the spool from Rewind to At rebuilds the text of the Open messages.
	Rewind  checkpoint `json:"rewind"`
	Open    []string   `json:"open,omitempty"`
	Written uint64     `json:"written"` // the number of the last frame

	Asks    map[string]string `json:"asks,omitempty"`   // the conversation's own names for the open asks
	Stale   bool              `json:"stale,omitempty"`  // the spec has changed in a way that needs a new run
	StopBy  time.Time         `json:"stop_by,omitzero"` // when an interrupt has had its chance
	ReadyBy time.Time         `json:"ready_by"`
	Ending  Ending            `json:"ending,omitempty"`
	Failure *agents.Problem   `json:"failure,omitempty"`
	Flooded bool              `json:"flooded,omitempty"` // the notice about stderr has been given
	Granted bool              `json:"granted,omitempty"` // the agent remembers an allow, and so asks about less
}

// checkpoint is a conversation's state after the lines up to an offset.
type checkpoint struct {
	Offset int64  `json:"offset"`
	State  []byte `json:"state,omitempty"`
}

// Ending is why perch ends a process.
type Ending string

const (
	EndParked  Ending = "parked"
	EndStopped Ending = "stopped"
	EndHalted  Ending = "halted"
	EndFailed  Ending = "failed"
	// EndOutdated is for a process whose conversation has gone on without it.
	EndOutdated Ending = "outdated"
)

// ContinueRemedy is the remedy for a process that has ended in mid-turn.
const ContinueRemedy = "Continue to carry on with the agent's memory intact."

// Halted is why a turn ends when all agents are stopped.
func Halted() *agents.Problem {
	return agents.Problemf("halted", "The agents on this machine were stopped.").WithRemedy(ContinueRemedy)
}

// Problem says why the process has ended.
func (record *Record) Problem(exit holder.Exit) *agents.Problem {
	switch {
	case record.Failure != nil:
		return record.Failure
	case record.Ending == EndOutdated:
		return agents.Problemf("outdated", "The conversation went on in a terminal, so the agent here was ended.")
	case record.Ending == EndHalted, exit.Cause == holder.Stopped:
		return Halted()
	case exit.Cause == holder.Abandoned:
		return agents.Problemf("abandoned", "perch was away for longer than --hold-for, so the agent was stopped.").
			WithRemedy(ContinueRemedy)
	case exit.Cause == holder.Lost:
		return agents.Problemf(agents.CodeAgentExited,
			"The agent was lost: the machine restarted, or its holder was killed.").WithRemedy(ContinueRemedy)
	}
	how := fmt.Sprintf("exited with status %d", exit.Code)
	if exit.Signal != "" {
		how = "was ended by " + exit.Signal
	}
	detail := "The agent " + how + "."
	if said := strings.TrimSpace(exit.Stderr); said != "" {
		detail += " It last said: " + strings.ToValidUTF8(said[max(0, len(said)-500):], "")
	}
	return &agents.Problem{Code: agents.CodeAgentExited, Detail: detail, Remedy: ContinueRemedy}
}

// Outgrown reports whether a process may do other than a changed spec says, in a way that only a new one mends.
func (record *Record) Outgrown(was, now agents.Spec) bool {
	forwarded := func(spec agents.Spec) []agents.Allowance {
		return slices.DeleteFunc(slices.Clone(spec.Allowlist),
			func(a agents.Allowance) bool { return !hosts.IsLoopback(a.Host) })
	}
	return record.Granted && policy.Narrowed(was, now) ||
		now.IsContained() && (!slices.Equal(was.ExtraDirs, now.ExtraDirs) ||
			!slices.Equal(forwarded(was), forwarded(now)))
}
