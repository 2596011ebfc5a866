package agents

// Driver adapts one agent's protocol. Vendor quirks end here.
type Driver interface {
	Info() Info
	// ProjectConfig lists the files and folders by which dir would run code or change the agent's permissions, relative
	// to dir or absolute.
	ProjectConfig(dir string) []string
	// Command says how to start the agent's executable. It fails with CodeUntrusted if the launch is not Trusted and
	// the agent cannot leave the folder's config out.
	Command(Launch) (Command, error)
	// Conversation returns the translator for one run: a new one, or the one that wrote saved.
	Conversation(l Launch, saved []byte) (Conversation, error)
}

// Cleaner is a Driver whose agent can leave things in a session's folders.
type Cleaner interface {
	// AfterRun is called once no process of a run is left.
	AfterRun(Spec)
}

// Info names an agent and declares what it supports. The app shows controls from it.
type Info struct {
	Name      string `json:"name"`
	Title     string `json:"title"`
	Modes     []Mode `json:"modes"`
	Images    bool   `json:"images" doc:"Prompts may carry pictures."`
	StopTask  bool   `json:"stop_task" doc:"Background tasks can be stopped one by one."`
	Steer     bool   `json:"steer" doc:"A prompt can be sent into the running turn."`
	Confines  bool   `json:"confines,omitempty" doc:"It can run a confined prompt."`
	Toolset   bool   `json:"toolset,omitempty" doc:"It reports its MCP servers, and they can be reconnected and switched off."`
	Terminal  bool   `json:"terminal,omitempty" doc:"Its conversations can be forked, and handed to and from a terminal."`
	LoginNote string `json:"login_note,omitempty" doc:"What to know before signing in through perch."`
	Catalog

	Executable string `json:"-"` // its usual name on PATH
	BinVar     string `json:"-"` // the variable that overrides it
	Install    string `json:"-"` // the remedy when it is missing
	MinVersion string `json:"-"` // the oldest that perch can drive, such as 1.2.3
	// LoginCheck holds arguments with which it exits 0 only if it is signed in. SignIn is the remedy otherwise.
	LoginCheck []string `json:"-"`
	SignIn     string   `json:"-"`
	// HoldsConfig says that a run keeps the project config that it started with, or asks Output.MayReload first.
	// Otherwise it is ended when that config changes.
	HoldsConfig bool `json:"-"`

	// ConversationVar is the variable in which it names the current conversation to the commands that it runs.
	ConversationVar string `json:"-"`
	// LoginVars are the variables that it may sign in with. A service stores them only on request.
	LoginVars []string `json:"-"`
	// InstallDir is where its own installer puts it, from the home folder. It goes on PATH even before it exists.
	InstallDir string `json:"-"`
	// OtherDirs go on PATH if they exist. They too begin at the home folder.
	OtherDirs []string    `json:"-"`
	Config    ConfigNames `json:"-"`
}

// Catalog is what an agent offers to choose from. A running agent's own report replaces the driver's.
type Catalog struct {
	Models   []Model        `json:"models,omitempty"`
	Commands []SlashCommand `json:"commands,omitempty"`
}

// Model is a choice of model. The one with an empty id is the default.
type Model struct {
	ID          string   `json:"id"`
	Title       string   `json:"title"`
	Description string   `json:"description,omitempty"`
	Efforts     []string `json:"efforts,omitempty"`
	NoAuto      bool     `json:"no_auto,omitempty" doc:"Auto mode does not work with it."`
}

// SlashCommand is a command that is sent as a prompt. Its name has no slash.
type SlashCommand struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Hint        string `json:"hint,omitempty"`
}

// Launch is what one run of an agent starts from. It is stored, so it holds no secret.
type Launch struct {
	Run      string `json:"run"`              // unique on this machine; use it to make ids unique in the session
	Spec     Spec   `json:"spec"`             // its Mode is already ForAgent
	Resume   string `json:"resume,omitempty"` // the last ConversationBound, if any
	Trusted  bool   `json:"trusted"`          // the folder's own config may load
	FilesDir string `json:"files_dir"`        // holds uploaded files, which the agent may read

	// ForkAt, if set, leaves Resume untouched: the run goes on in a copy of it that ends at this point.
	ForkAt string `json:"fork_at,omitempty"`

	// Confined makes a run for confined prompts alone. It has file tools only, shows Output.Check every call, takes
	// prompts as plain text, and loads no hook, plugin or instruction file. It is set only if Info.Confines is.
	Confined bool `json:"confined,omitempty"`

	// Session is the id of the session that it belongs to.
	Session string `json:"session,omitempty"`
	// Provider is set when the spec's account is one.
	Provider *Provider `json:"provider,omitempty"`
	// CheckScripts is a shell command that fails once a script of the folder's hooks is no longer as it was confirmed.
	// It is set only if there are such hooks.
	CheckScripts string `json:"check_scripts,omitempty"`

	// Environ is the environment that Command adds to. It is set for Driver.Command alone.
	Environ []string `json:"-"`
	// RunDir is where Command.Files will be. It is set for Driver.Command alone.
	RunDir string `json:"-"`
}

// Command is an agent's arguments, and the variables that are added to its environment.
type Command struct {
	Args []string
	Env  []string
	// Wrapper, if set, is run instead, with the executable's path and Args after its own arguments.
	Wrapper []string
	// Files are written to Launch.RunDir by name, may be executed, and go when the run does.
	Files map[string]string
}

// Input is a prompt as the agent gets it.
type Input struct {
	ID     string // a UUID
	Text   string
	Images []Image
}

// Conversation turns one run's frames into events, and commands into frames. It is a state machine: it starts no
// goroutine and never waits, and Save holds all that it knows, so that another process can carry on from any line.
type Conversation interface {
	// Start begins the handshake, which ends in Output.Ready or Output.Fail.
	Start(Output)
	// Read handles one line of stdout, which is valid UTF-8. A line that it cannot use becomes a Notice; a request also
	// gets an error reply.
	Read(line []byte, out Output)
	// Prompt is called only after Ready and between turns. Exactly one TurnEnded must follow.
	Prompt(in Input, out Output)
	// Steer adds a message to the running turn. It is called only if Info.Steer is set.
	Steer(in Input, out Output)
	// Answer decides an open ask, named as the conversation named it. The session emits AskClosed.
	Answer(ask string, answer Answer, out Output)
	// Interrupt ends the turn and withdraws its asks.
	Interrupt(Output)
	// StopTask ends one background task.
	StopTask(id string, out Output)
	// Configure applies what it can of a changed spec, and reports whether the rest needs a new run.
	Configure(spec Spec, out Output) (relaunch bool)
	// Save is called at every commit, so it stays small.
	Save() []byte
}

// Poller is a Conversation whose agent has to be asked for the output of its running commands.
type Poller interface {
	// Printing reports whether there is a command to ask about.
	Printing() bool
	// Poll asks. The replies end in Output.Printed.
	Poll(Output)
}

// Discarder is a Conversation whose agent stores something as it starts.
type Discarder interface {
	// Discard has a new conversation that has had no prompt removed. If it reports true, Output.Fail follows.
	Discard(Output) bool
}

// Output takes all that a Conversation produces. Events and writes are committed together, and only then sent.
type Output interface {
	// Emit appends an event. The session ignores a TurnStarted during a turn and a TurnEnded outside one, fills in
	// DurationMS, and takes an AskClosed as the agent withdrawing its ask.
	Emit(Payload)
	// Write sends one frame to the agent; the line end is added.
	Write(frame []byte)
	// Delta appends to an open message, which stays out of the database until a Message with that Item is emitted,
	// Finish is called or the turn ends.
	Delta(item string, thinking bool, text string)
	// Finish emits an open message with the text of its deltas.
	Finish(item string)
	// Printed appends to the output of a call's running command, or replaces it. Only its end is kept, outside the
	// database, until the call finishes or the turn ends.
	Printed(call, text string, replace bool)
	// Ready says that the agent takes prompts.
	Ready()
	// Fail says that this run is of no use. The session ends it, and keeps unsent prompts.
	Fail(*Problem)
	// Offer reports the agent's models and commands.
	Offer(Catalog)
	// ModeChanged reports a mode that the agent entered by itself, never the echo of Configure or Answer.
	ModeChanged(Mode)
	// ModelKept reports the model and effort that the agent goes on with, having refused a change.
	ModelKept(model, effort string)
	// Check asks the rules about a call, for a pre-tool hook.
	Check(ToolCall) Verdict
	// MayReload reports whether the agent may read the folder's config again, because nothing in it has changed.
	MayReload() bool
}
