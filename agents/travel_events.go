package agents

// AgentSwitched says that another agent goes on with the session. A SpecChanged and a ConversationBound follow.
type AgentSwitched struct {
	From Stint  `json:"from"`
	To   string `json:"to"`
	// Known is 0 for an agent that starts a new conversation.
	Known  int64 `json:"known,omitempty" doc:"The last turn that the new agent remembers by itself, from an earlier time."`
	Handed Text  `json:"handed" doc:"What it is told with the next prompt."`
}

// Stint is where an agent stood when it was left, so that it can go on from there.
type Stint struct {
	Agent        string `json:"agent"`
	Account      string `json:"account,omitempty"`
	Model        string `json:"model,omitempty"`
	Effort       string `json:"effort,omitempty"`
	Conversation string `json:"conversation,omitempty"`
	Turn         int64  `json:"turn,omitempty" doc:"The last that its conversation knows of."`
}

// Node names a perch on the tailnet.
type Node struct {
	ID   string `json:"id" maxLength:"100" doc:"Its stable node id."`
	Name string `json:"name" maxLength:"100"`
	URL  string `json:"url,omitempty" maxLength:"300"`
}

// Whereabouts is a session on another machine.
type Whereabouts struct {
	Node
	Session string `json:"session" doc:"Its id there, which differs only if that machine had another by this one."`
}

// SessionMoved says that another machine has the session now. What stays here can only be read.
type SessionMoved struct {
	Move string      `json:"move" doc:"The same as in the other machine's session_arrived."`
	To   Whereabouts `json:"to"`
}

// SessionArrived says that the events before it came in a bundle.
type SessionArrived struct {
	Move string `json:"move"`
	From string `json:"from,omitempty" doc:"The machine's name. Absent for a bundle from a file."`
}

func (*AgentSwitched) Kind() string  { return "agent_switched" }
func (*SessionMoved) Kind() string   { return "session_moved" }
func (*SessionArrived) Kind() string { return "session_arrived" }

// The codes of trouble that comes of travel. Only the owner lifts these pauses.
const (
	CodeArrived = "arrived" // it has come with a queue
	CodeCutOff  = "cut_off" // its last turn was under way elsewhere
	CodeForked  = "forked"  // it has gone on elsewhere too
)
