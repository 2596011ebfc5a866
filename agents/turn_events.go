package agents

import (
	"fmt"
	"time"
)

// TurnStarted begins a turn and takes its prompt off the queue.
type TurnStarted struct {
	Prompt *Prompt `json:"prompt,omitempty" doc:"Absent when the agent began by itself."`
}

// PromptSteered takes a prompt off the queue and into the running turn.
type PromptSteered struct {
	Prompt Prompt `json:"prompt"`
}

// TurnEnded ends the running turn.
type TurnEnded struct {
	Outcome    Outcome  `json:"outcome" enum:"completed,stopped,failed,interrupted"`
	Problem    *Problem `json:"problem,omitempty" doc:"Why it failed or was interrupted."`
	DurationMS int64    `json:"duration_ms"`
	Usage      []Usage  `json:"usage,omitempty" doc:"What this turn alone used, by model, subagents included."`
	CostUSD    *float64 `json:"cost_usd,omitempty" doc:"Of this turn alone. Absent when the agent reports none."`
}

// Outcome is how a turn ended.
type Outcome string

const (
	OutcomeCompleted   Outcome = "completed"
	OutcomeStopped     Outcome = "stopped"     // someone asked
	OutcomeFailed      Outcome = "failed"      // the agent reported an error
	OutcomeInterrupted Outcome = "interrupted" // the agent died
)

// Usage counts one model's tokens. The four counts do not overlap.
type Usage struct {
	Model      string `json:"model"`
	Input      int64  `json:"input"`
	Output     int64  `json:"output"`
	CacheRead  int64  `json:"cache_read"`
	CacheWrite int64  `json:"cache_write"`
}

// Message is a finished block of the agent's prose. It replaces the deltas of the same item.
type Message struct {
	Item     string `json:"item"`
	Thinking bool   `json:"thinking,omitempty"`
	Parent   string `json:"parent,omitempty" doc:"The tool call whose subagent wrote it."`
	Partial  bool   `json:"partial,omitempty" doc:"The turn ended before the message did."`
	Text
	Pictures []KeptPicture `json:"pictures,omitempty" doc:"Filled in by the session."`
}

// ConversationBound names the agent's own conversation, from when it can be resumed. An empty id starts afresh.
type ConversationBound struct {
	ID     string `json:"id"`
	ForkAt string `json:"fork_at,omitempty" doc:"The conversation is another's, to be copied up to this point."`
}

// TasksChanged replaces the list of background work. An agent with tasks is never parked.
type TasksChanged struct {
	Tasks []Task `json:"tasks,omitempty"`
}

// ContextMeasured updates the context meter.
type ContextMeasured struct{ Context }

// Compacted says that the agent replaced its earlier conversation with a summary.
type Compacted struct {
	Automatic bool  `json:"automatic"`
	Before    int64 `json:"before,omitempty" doc:"Tokens."`
	After     int64 `json:"after,omitempty" doc:"Tokens."`
}

// Cleared says that the agent forgot its earlier conversation.
type Cleared struct{}

// Rewound says that a run of turns was taken back outside perch, so that the agent no longer remembers them.
type Rewound struct {
	First int64 `json:"first_turn"`
	Last  int64 `json:"last_turn"`
}

// Covers reports whether a turn is one of them.
func (r Rewound) Covers(turn int64) bool { return r.First <= turn && turn <= r.Last }

// Sentence tells a reader who has just read the last of them.
func (r Rewound) Sentence() string {
	if r.First == r.Last {
		return "The turn above was rewound in a terminal. The agent does not remember it."
	}
	return fmt.Sprintf("The %d turns above were rewound in a terminal. The agent does not remember them.",
		r.Last-r.First+1)
}

// Retrying says that a model call failed and the agent will try again.
type Retrying struct {
	Attempt     int    `json:"attempt"`
	MaxAttempts int    `json:"max_attempts,omitempty"`
	DelayMS     int64  `json:"delay_ms,omitempty"`
	Detail      string `json:"detail"`
}

// LimitsReported carries the quota of the session's account.
type LimitsReported struct {
	Agent      string        `json:"agent" doc:"Filled in by the session, as is account."`
	Account    string        `json:"account,omitempty"`
	Spent      bool          `json:"spent" doc:"Calls are being refused. A warning is not spent."`
	Resets     time.Time     `json:"resets_at,omitzero" doc:"When calls will be taken again, if spent."`
	SpentModel string        `json:"spent_model,omitempty" doc:"The one family of models that is refused, while the account is not spent."`
	Windows    []QuotaWindow `json:"windows,omitempty"`
}

// QuotaWindow is one period of a subscription's quota.
type QuotaWindow struct {
	Minutes int64     `json:"minutes" doc:"The window's length."`
	Used    float64   `json:"used" doc:"From 0 to 1."`
	Resets  time.Time `json:"resets_at,omitzero"`
}

func (*TurnStarted) Kind() string       { return "turn_started" }
func (*PromptSteered) Kind() string     { return "prompt_steered" }
func (*TurnEnded) Kind() string         { return "turn_ended" }
func (*Message) Kind() string           { return "message" }
func (*ConversationBound) Kind() string { return "conversation_bound" }
func (*TasksChanged) Kind() string      { return "tasks_changed" }
func (*ContextMeasured) Kind() string   { return "context_measured" }
func (*Compacted) Kind() string         { return "compacted" }
func (*Cleared) Kind() string           { return "cleared" }
func (*Rewound) Kind() string           { return "rewound" }
func (*Retrying) Kind() string          { return "retrying" }
func (*LimitsReported) Kind() string    { return "limits_reported" }

// FolderEntered says that the agent has moved to another checkout. It is not logged: a session that follows it changes
// its spec.
type FolderEntered struct{ Dir string }

func (*FolderEntered) Kind() string { return "folder_entered" }
