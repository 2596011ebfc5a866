package agents

// Ask is something that waits for a person. It never times out.
type Ask struct {
	ID   string  `json:"id"`
	Type AskType `json:"type" enum:"tool,question,plan,trust,server"`

	Call      *ToolCall   `json:"call,omitempty" doc:"For tool: what would run. For question and plan: the call that asks, if any."`
	Reason    string      `json:"reason,omitempty" doc:"Why it asks, when that is known."`
	Always    []Allowance `json:"always,omitempty" doc:"For tool: exactly what answering with always adds to the allowlist."`
	Options   []AskOption `json:"options,omitempty" doc:"For tool: the agent's own choices, if it has any."`
	Questions []Question  `json:"questions,omitempty"`
	Plan      *Text       `json:"plan,omitempty" doc:"Markdown."`
	Files     []string    `json:"files,omitempty" doc:"For trust: the files of the folder's own hooks and agent config that nobody has confirmed. Allow confirms them as shown; deny runs without the folder's config."`
	Diffs     []Diff      `json:"diffs,omitempty" doc:"For trust: how each file differs from what was last confirmed."`

	Host string `json:"host,omitempty" doc:"For tool: where a contained program wants to connect. Allow covers it for a minute."`

	Server *ServerRequest `json:"server,omitempty" doc:"For server: who asks what. A form's fields are the questions; with neither those nor a link, it is yes or no."`

	// Cautious is set by a driver when the agent says that no lasting permission should be offered for the call.
	Cautious bool `json:"-"`
	// Personal is set by a driver when only a person may allow the call, as when their own rule, hook or profile in
	// the agent's config asks. No mode, switch or allowlist does. Reason says why.
	Personal bool `json:"-"`
}

// AskType says which card an ask needs. Only a tool ask is ever answered by a rule.
type AskType string

const (
	AskTool     AskType = "tool"
	AskQuestion AskType = "question"
	AskPlan     AskType = "plan"
	AskTrust    AskType = "trust"
	AskServer   AskType = "server"
)

// ServerRequest is an MCP server's question. Its words are the server's own, not the agent's.
type ServerRequest struct {
	Name    string `json:"name"`
	Message string `json:"message"`
	URL     string `json:"url,omitempty" doc:"An http or https page that it wants opened. Allow says that the person goes there."`
}

// Field is what an MCP server takes as the answer to a question.
type Field struct {
	Name     string   `json:"name"`
	Type     string   `json:"type" enum:"string,number,integer,boolean,array"`
	Format   string   `json:"format,omitempty" doc:"Of a string: email, uri, date or date-time."`
	Required bool     `json:"required,omitempty"`
	Min      *float64 `json:"min,omitempty" doc:"Bounds a number, the length of a string, or how many are chosen."`
	Max      *float64 `json:"max,omitempty"`
	Default  []string `json:"default,omitempty" doc:"What the form starts with, and what a skipped question stands for."`
}

// AskOption is one of an agent's own choices.
type AskOption struct {
	ID     string `json:"id"`
	Label  string `json:"label"`
	Allows bool   `json:"allows"`
	Lasts  bool   `json:"lasts" doc:"The agent remembers it for later calls."`
}

// Question is one question of a form. A typed answer is possible, except for a Field with choices.
type Question struct {
	Text     string   `json:"text"`
	Header   string   `json:"header,omitempty"`
	Multiple bool     `json:"multiple,omitempty"`
	Choices  []Choice `json:"choices,omitempty"`
	Field    *Field   `json:"field,omitempty" doc:"Set in an MCP server's form."`
}

// Choice is a suggested answer.
type Choice struct {
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
	Value       string `json:"value,omitempty" doc:"For a field: what the server gets, if not the label."`
}

// Answer decides an ask.
type Answer struct {
	Allow   bool       `json:"allow" doc:"Run the tool, submit the answers, accept the plan or trust the folder."`
	Always  bool       `json:"always,omitempty" doc:"Also add the ask's always entries to the allowlist."`
	Project bool       `json:"project,omitempty" doc:"With always: add them to the project's allowlist instead of the session's."`
	Option  string     `json:"option,omitempty" doc:"One of the ask's options. It overrides allow."`
	Reason  string     `json:"reason,omitempty" maxLength:"65536" doc:"With a denial: passed to the model."`
	Answers [][]string `json:"answers,omitempty" doc:"For each question in order, the chosen labels or typed text. An empty list skips it."`
	Mode    Mode       `json:"mode,omitempty" enum:"ask,accept_edits,auto,contained,yolo" doc:"With an accepted plan: the mode to go on in. Ask by default. A contained session always goes on contained."`
}

// AskOpened opens an ask.
type AskOpened struct {
	Ask  Ask  `json:"ask"`
	Auto bool `json:"auto,omitempty" doc:"A rule answers it in the same commit; nobody needs to see it."`
}

// AskClosed is an ask's one decision.
type AskClosed struct {
	ID     string  `json:"id"`
	Answer *Answer `json:"answer,omitempty" doc:"Absent when the ask was withdrawn, stopped or interrupted."`
	Auto   bool    `json:"auto,omitempty" doc:"A rule answered."`
	By     string  `json:"by,omitempty" doc:"The device or channel that answered."`
	Host   string  `json:"host,omitempty" doc:"The ask's."`

	Shared []Allowance `json:"shared,omitempty" doc:"What the answer adds to the project's allowlist."`
}

func (*AskOpened) Kind() string { return "ask_opened" }
func (*AskClosed) Kind() string { return "ask_closed" }
