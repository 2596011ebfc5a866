package agents

import "time"

// Session is a session's current state: what its events add up to.
type Session struct {
	ID  string `json:"id"`
	Seq int64  `json:"seq" doc:"The last event that this state includes."`
	Details
	Spec    Spec      `json:"spec"`
	Status  Status    `json:"status" enum:"idle,working,asking,waiting"`
	Process Process   `json:"process" enum:"parked,starting,running"`
	Created time.Time `json:"created_at"`
	Active  time.Time `json:"active_at" doc:"When a prompt was last sent, or a turn or ask last began or ended."`
	Unread  bool      `json:"unread" doc:"A turn has ended since the session was last seen."`

	TitleFrom string `json:"title_from,omitempty" enum:"prompt,agent" doc:"Absent once a person has named it."`

	Checkout
	Conversation string `json:"conversation,omitempty" doc:"The agent's own id for resuming."`
	ForkAt       string `json:"fork_at,omitempty" doc:"Set until a fork's first turn: the conversation is still its source's."`

	Turn    *Turn    `json:"turn,omitempty" doc:"The running turn, or else the last one."`
	Asks    []Ask    `json:"asks,omitempty" doc:"Open asks, oldest first."`
	Queue   []Prompt `json:"queue,omitempty" doc:"Prompts that have not reached the agent, next first."`
	Pauses  []Pause  `json:"pauses,omitempty" doc:"Why the queue is not running."`
	Tasks   []Task   `json:"tasks,omitempty" doc:"Background work."`
	Context *Context `json:"context,omitempty"`
	CostUSD float64  `json:"cost_usd" doc:"The sum over its turns, at list price."`

	MovedTo *Whereabouts `json:"moved_to,omitempty" doc:"Set once it has gone to another machine."`
}

// Details are what a person notes about a session. They never affect the agent.
type Details struct {
	Title     string `json:"title" doc:"Empty until it is named or first prompted."`
	Workspace string `json:"workspace,omitempty" doc:"A group name that takes the place of the repository."`
	Pinned    bool   `json:"pinned"`
	Archived  bool   `json:"archived"`
	Muted     bool   `json:"muted" doc:"Send no notifications for it."`
}

// Checkout is where a session's folder stands in git. Both fields are empty outside a repository.
type Checkout struct {
	Repository string `json:"repository,omitempty" doc:"The root of the repository's main checkout."`
	Branch     string `json:"branch,omitempty"`
}

// Status is what a session is doing.
type Status string

const (
	StatusIdle    Status = "idle"
	StatusWorking Status = "working" // a turn runs, or is about to
	StatusAsking  Status = "asking"  // an ask is open
	StatusWaiting Status = "waiting" // prompts are queued behind a pause
)

// Process is the state of a session's agent.
type Process string

const (
	ProcessParked   Process = "parked"
	ProcessStarting Process = "starting"
	ProcessRunning  Process = "running"
)

// Turn summarises one turn.
type Turn struct {
	Number  int64     `json:"number"`
	Seq     int64     `json:"seq" doc:"Of its turn_started event."`
	Started time.Time `json:"started_at"`
	Step    string    `json:"step,omitempty" doc:"While it runs: the title of the current tool call."`
	Outcome Outcome   `json:"outcome,omitempty" enum:"completed,stopped,failed,interrupted" doc:"Absent while it runs."`
	Problem *Problem  `json:"problem,omitempty"`
}

// Running reports whether a turn is under way.
func (s *Session) Running() bool { return s.Turn != nil && s.Turn.Outcome == "" }

// Pause keeps the queue from running until its owner lifts it.
type Pause struct {
	Owner string `json:"owner" doc:"trouble: lifted by a resume or a new prompt. capacity and edit lift by themselves. Otherwise a feature."`
	Problem
}

// Owners of the pauses that a session sets by itself.
const (
	PauseTrouble  = "trouble"
	PauseCapacity = "capacity"
	// PauseEdit lasts while the next prompt is being edited.
	PauseEdit = "edit"
	// PauseSealed lasts while a session is between machines, and once it has left. Its problem is the answer to any
	// command that would change the session.
	PauseSealed = "sealed"
	// PauseTerminal lasts while a terminal has the conversation.
	PauseTerminal = "terminal"
)

// Sealed says why a session and its files must not change, or is nil.
func (s *Session) Sealed() error {
	if cause := s.PauseOf(PauseSealed); cause != nil {
		return cause
	}
	return nil
}

// Task is work that goes on outside a turn.
type Task struct {
	ID     string `json:"id"`
	Type   string `json:"type" doc:"shell, agent, wakeup or other."`
	Title  string `json:"title"`
	CallID string `json:"call_id,omitempty" doc:"The tool call that started it."`
}

// Context is how full the model's window is, in tokens.
type Context struct {
	Used int64 `json:"used"`
	Max  int64 `json:"max"`
}
