package agents

// SessionCreated is every session's first event.
type SessionCreated struct {
	Details
	Spec Spec `json:"spec"`
}

// SpecChanged replaces the spec.
type SpecChanged struct {
	Spec Spec `json:"spec"`
}

// DetailsChanged replaces the details.
type DetailsChanged struct{ Details }

// CheckoutChanged replaces the checkout.
type CheckoutChanged struct{ Checkout }

// SessionDeleted is an event of the machine: the session's own events are gone with it.
type SessionDeleted struct {
	ID string `json:"id"`
}

// Seen clears the unread mark.
type Seen struct{}

// PausesChanged replaces the pauses.
type PausesChanged struct {
	Pauses []Pause `json:"pauses,omitempty"`
}

// ProcessChanged says that the agent is starting, ready or gone.
type ProcessChanged struct {
	Process Process `json:"process" enum:"parked,starting,running"`
}

// PromptQueued accepts a prompt. It reaches the agent with a later TurnStarted.
type PromptQueued struct {
	Prompt Prompt `json:"prompt"`
	First  bool   `json:"first,omitempty" doc:"It goes to the front of the queue."`
}

// PromptEdited replaces the queued prompt with the same id.
type PromptEdited struct {
	Prompt Prompt `json:"prompt"`
}

// PromptsRemoved takes prompts off the queue, unsent.
type PromptsRemoved struct {
	IDs []string `json:"ids"`
}

// StopRequested records a stop, even one that finds no turn to end, so that a feature sends no further prompt.
type StopRequested struct{}

// Notice tells the person something that is not part of the conversation.
type Notice struct {
	Level Level `json:"level" enum:"info,warning,error"`
	Problem
	Notify string `json:"notify,omitempty" doc:"Set when it deserves a push: the kind of notification, which a person can switch off."`
}

// Level is how much a notice matters.
type Level string

const (
	LevelInfo    Level = "info"
	LevelWarning Level = "warning"
	LevelError   Level = "error"
)

func (*SessionCreated) Kind() string  { return "session_created" }
func (*SpecChanged) Kind() string     { return "spec_changed" }
func (*DetailsChanged) Kind() string  { return "details_changed" }
func (*Seen) Kind() string            { return "seen" }
func (*PausesChanged) Kind() string   { return "pauses_changed" }
func (*ProcessChanged) Kind() string  { return "process_changed" }
func (*PromptQueued) Kind() string    { return "prompt_queued" }
func (*PromptEdited) Kind() string    { return "prompt_edited" }
func (*PromptsRemoved) Kind() string  { return "prompts_removed" }
func (*StopRequested) Kind() string   { return "stop_requested" }
func (*Notice) Kind() string          { return "notice" }
func (*CheckoutChanged) Kind() string { return "checkout_changed" }
func (*SessionDeleted) Kind() string  { return "session_deleted" }
