// Package loop feeds a session one task again and again, until the first of its limits. A loop's counts are what the
// session's log adds up to and each of its prompts has a key, so a crash neither repeats a turn nor loses one.
package loop

import (
	"cmp"
	"strings"
	"time"

	"perch/agents"
)

const (
	// owner is the author of a loop's prompts and the owner of its rule.
	owner = "loop"

	defaultTurns  = 10
	defaultUSD    = 2.0
	defaultPhrase = "LOOP COMPLETE"

	// MaxTaskBytes is less than a prompt's limit, since a task is stored and listed whole.
	MaxTaskBytes = 64 << 10
)

// LoopLimits say when a loop ends: at the first of them.
type LoopLimits struct {
	MaxTurns     int      `json:"max_turns,omitempty" minimum:"1" maximum:"10000" doc:"10 by default."`
	MaxUSD       *float64 `json:"max_usd,omitempty" minimum:"0" doc:"Of all the session's turns since the loop began. 2 by default; 0 for no limit."`
	MaxSeconds   int64    `json:"max_seconds,omitempty" minimum:"0" maximum:"31622400" doc:"No limit by default. It also stops a running turn."`
	Phrase       string   `json:"phrase,omitempty" maxLength:"200" doc:"What the agent says when it is done. LOOP COMPLETE by default, unless there is a check."`
	Check        string   `json:"check,omitempty" maxLength:"4096" doc:"A shell command, run in the session's folder after each turn. The loop ends when it succeeds."`
	WaitForQuota bool     `json:"wait_for_quota,omitempty" doc:"Wait for a spent quota's reset instead of ending."`
}

// NewLoop describes a loop to start.
type NewLoop struct {
	Task string `json:"task" doc:"At most 64 KiB."`
	LoopLimits
	Contained bool `json:"contained,omitempty" doc:"Run it in a new contained session with the same agent and folder, in a worktree if that is a repository."`
}

// Loop is a loop as it stands.
type Loop struct {
	ID      string `json:"id"`
	Session string `json:"session"`
	NewLoop
	State    State     `json:"state" enum:"running,checking,asking,waiting,paused,ended" doc:"A waiting loop goes on by itself; a paused one needs a resume."`
	Detail   string    `json:"detail,omitempty" doc:"Why it waits, is paused or has ended."`
	Reason   Reason    `json:"reason,omitempty" enum:"phrase,check,turns,spend,time,quota,failed,crashes,stopped,guard" doc:"Why it ended."`
	Turns    int       `json:"turns" doc:"How many it has begun."`
	SpentUSD float64   `json:"spent_usd"`
	NoCost   bool      `json:"no_cost,omitempty" doc:"The agent reported no cost for a turn, so the spend limit may never be reached."`
	Started  time.Time `json:"started_at"`
	Until    time.Time `json:"waits_until,omitzero" doc:"While it waits for a quota's reset."`
	Ended    time.Time `json:"ended_at,omitzero"`
}

// State is what a loop is doing.
type State string

const (
	Running  State = "running"
	Checking State = "checking"
	Asking   State = "asking"
	Waiting  State = "waiting"
	Paused   State = "paused"
	Ended    State = "ended"
)

// Reason is why a loop ended.
type Reason string

const (
	ByPhrase  Reason = "phrase"
	ByCheck   Reason = "check"
	ByTurns   Reason = "turns"
	BySpend   Reason = "spend"
	ByTime    Reason = "time"
	ByQuota   Reason = "quota"
	ByFailure Reason = "failed"
	ByCrashes Reason = "crashes"
	ByStop    Reason = "stopped"
	ByGuard   Reason = "guard"
)

// Level is how much an end for this reason matters.
func (r Reason) Level() agents.Level {
	if r == ByQuota || r == ByFailure || r == ByCrashes || r == ByGuard {
		return agents.LevelWarning
	}
	return agents.LevelInfo
}

// Clean fills in the defaults, or says what is wrong.
func (n NewLoop) Clean() (NewLoop, error) {
	n.Task = strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(n.Task, "\ufeff"), "\r\n", "\n"))
	n.Phrase, n.Check = strings.Join(strings.Fields(n.Phrase), " "), strings.TrimSpace(n.Check)
	switch {
	case n.Task == "":
		return n, agents.Problemf(agents.CodeInvalid, "The task is empty.").
			WithRemedy("Write what the agent should do.")
	case len(n.Task) > MaxTaskBytes:
		return n, agents.Problemf(agents.CodeTooLarge, "The task has %d bytes. The limit is 64 KiB.", len(n.Task)).
			WithRemedy("Put the details in a file, and name that.")
	case n.Phrase != "" && bare(n.Phrase) == "":
		return n, agents.Problemf(agents.CodeInvalid, "The completion phrase is only punctuation.").
			WithRemedy("Use a word or two, such as ALL DONE.")
	}
	n.MaxTurns = cmp.Or(n.MaxTurns, defaultTurns)
	if n.MaxUSD == nil {
		n.MaxUSD = new(defaultUSD)
	}
	if n.Phrase == "" && n.Check == "" {
		n.Phrase = defaultPhrase
	}
	return n, nil
}
