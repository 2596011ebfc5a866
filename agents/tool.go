package agents

// ToolKind classes a call, so that one renderer and one set of rules serve every agent.
type ToolKind string

const (
	ToolRead    ToolKind = "read"
	ToolEdit    ToolKind = "edit"
	ToolExecute ToolKind = "execute"
	ToolSearch  ToolKind = "search"
	ToolFetch   ToolKind = "fetch"
	ToolOther   ToolKind = "other"
)

// ToolCall is one use of a tool.
type ToolCall struct {
	ID     string   `json:"id"`
	Parent string   `json:"parent,omitempty" doc:"The call whose subagent made this one."`
	Name   string   `json:"name" doc:"The agent's own name for the tool."`
	Kind   ToolKind `json:"kind" enum:"read,edit,execute,search,fetch,other"`
	Title  string   `json:"title" doc:"One line that says what it does."`
	Input  Text     `json:"input" doc:"The agent's own arguments, as JSON."`

	Command  *Text    `json:"command,omitempty" doc:"The shell command, as the model wrote it."`
	Dir      string   `json:"dir,omitempty" doc:"Where the command runs, if that is known not to be the working folder."`
	Paths    []string `json:"paths,omitempty" doc:"Every file or folder that it names, absolute."`
	Diffs    []Diff   `json:"diffs,omitempty" doc:"What an edit proposes."`
	Todos    []Todo   `json:"todos,omitempty" doc:"The agent's whole to-do list after this call."`
	Subagent bool     `json:"subagent,omitempty" doc:"It starts a subagent, whose events name it as their parent."`
	Draft    bool     `json:"draft,omitempty" doc:"It edits the agent's own draft of a plan, which is no change to the person's files."`
}

// Diff is a change to one file.
type Diff struct {
	Path    string `json:"path"`
	Change  string `json:"change" enum:"add,modify,delete"`
	Patch   Text   `json:"patch" doc:"Unified diff hunks, each with its @@ line, without file headers."`
	Added   int    `json:"added" doc:"Lines."`
	Removed int    `json:"removed" doc:"Lines."`
}

// Todo is one line of the agent's to-do list.
type Todo struct {
	Text   string `json:"text"`
	Status string `json:"status" enum:"pending,active,done"`
}

// ToolCalled announces a call. A second one with the same id replaces the first.
type ToolCalled struct {
	Call ToolCall `json:"call"`
}

// ToolFinished is a call's result. A call that is stopped may never get one.
type ToolFinished struct {
	ID     string    `json:"id"`
	Parent string    `json:"parent,omitempty"`
	Failed bool      `json:"failed,omitempty" doc:"It failed or was denied."`
	Output Text      `json:"output"`
	Diffs  []Diff    `json:"diffs,omitempty" doc:"What it really changed."`
	Images []Image   `json:"images,omitempty"`
	Exit   *ToolExit `json:"exit,omitempty" doc:"Of a command that ran to its end, if the agent says how it ended."`
}

// ToolExit is how a command ended.
type ToolExit struct {
	Status int    `json:"status"`
	Dir    string `json:"dir,omitempty" doc:"Where it started. Absent if that is not known."`
}

func (*ToolCalled) Kind() string   { return "tool_called" }
func (*ToolFinished) Kind() string { return "tool_finished" }
