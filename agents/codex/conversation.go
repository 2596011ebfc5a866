package codex

import (
	"encoding/json"

	"perch/agents"
	"perch/agents/jsonrpc"
)

type object = jsonrpc.Object

type conversation struct {
	launch agents.Launch
	state
}

// state is all that a conversation knows. It is stored, and read by later versions.
type state struct {
	Peer    jsonrpc.Peer `json:"peer"`
	Options options      `json:"options"`
	Default choice       `json:"default"` // what Codex's own config selects

	Profile     *profile `json:"profile,omitempty"`
	AsksToLeave bool     `json:"asks_to_leave,omitempty"` // a turn in Auto may be running
	Hooked      []string `json:"hooked,omitempty"`        // the last items that a hook asked about

	Sandbox sandbox `json:"sandbox,omitzero"`
	// Hooks is config for the thread, until that is opened.
	Hooks json.RawMessage `json:"hooks,omitempty"`

	Skills     []string `json:"skills,omitempty"`
	ServersOff []string `json:"servers_off,omitempty"` // those of the spec that Codex's config defines
	ListAgain  bool     `json:"list_again,omitempty"`  // a server has changed since its list was asked for

	Home    string              `json:"home,omitempty"` // the account's folder
	Main    string              `json:"main,omitempty"` // the session's thread; the others are subagents
	Threads map[string]*thread  `json:"threads,omitempty"`
	Running map[string]*running `json:"running,omitempty"` // by item
	Asks    map[string]ask      `json:"asks,omitempty"`    // by request id

	Stopping bool                 `json:"stopping,omitempty"`
	Compacts bool                 `json:"compacts,omitempty"` // the turn is a /compact
	Plan     string               `json:"plan,omitempty"`     // what the turn has proposed
	Retries  int                  `json:"retries,omitempty"`
	Lists    int                  `json:"lists,omitempty"` // how many to-do lists have been shown
	Used     []agents.Usage       `json:"used,omitempty"`  // since the last turn ended
	Windows  []agents.QuotaWindow `json:"windows,omitempty"`
	Warned   []uint32             `json:"warned,omitempty"` // checksums
}

type thread struct {
	Turn     string  `json:"turn,omitempty"` // Codex's id for the running turn
	Model    string  `json:"model,omitempty"`
	Total    *tokens `json:"total,omitempty"`
	Answered bool    `json:"answered,omitempty"` // the model has replied in this run
	Parent   string  `json:"parent,omitempty"`   // the call that started this subagent
	Title    string  `json:"title,omitempty"`
}

func (c *conversation) thread(id string) *thread {
	if c.Threads[id] == nil {
		c.Threads[id] = &thread{}
	}
	return c.Threads[id]
}

// parent is what a thread's events name as their parent.
func (c *conversation) parent(id string) string {
	if t := c.thread(id); id != c.Main && t.Parent == "" {
		return id
	}
	return c.thread(id).Parent
}

func (c *conversation) Save() []byte { return jsonrpc.Encode(c.state) }

func (c *conversation) Read(line []byte, out agents.Output) { c.Peer.Read(line, c, out) }

func (c *conversation) call(out agents.Output, method string, params object) {
	c.Peer.Call(out, jsonrpc.Call{Method: method}, params)
}

func (c *conversation) Replied(call jsonrpc.Call, result json.RawMessage, failure *jsonrpc.Error, out agents.Output) {
	switch call.Method {
	case "initialize", "account/read", "config/read", "thread/start", "thread/resume", "thread/fork":
		c.handshake(call, result, failure, out)
	case listFeatures, readRequirements, trySandbox:
		c.Sandbox.learn(call.Method, result)
		c.openWhenKnown(out)
	case listHooks:
		c.Hooks = jsonrpc.Encode(guardedHooks(result, c.launch.CheckScripts))
		c.openWhenKnown(out)
	case listSkills:
		c.skillsListed(result, out)
	case listModels:
		c.offer(jsonrpc.Decode[struct{ Data []model }](result).Data, call.Note, out)
		c.openWhenKnown(out)
	case listServers:
		c.serversListed(result, failure, out)
	case reloadServers:
		c.listServers(out)
	case "turn/start", "thread/compact/start":
		if failure != nil {
			c.turnRefused(failure, out)
		}
	case "turn/steer":
		c.reasonSent(call.Note, failure, out)
	case "thread/inject_items":
		c.reasonLost(failure, out)
	case listTerminals:
		c.terminate(call.Note, result, out)
	case "account/rateLimits/read":
		c.limitsReported(result, out)
	}
}

// notification holds the fields of every notification that the driver reads.
type notification struct {
	ThreadID, TurnID, ItemID string
	Delta, Message, Summary  string
	Status                   string
	SummaryIndex             int
	Item, RequestID          json.RawMessage
	Turn                     turn
	Error                    turnError
	WillRetry                bool
	Plan                     []planStep
	TokenUsage               tokenUsage
}

func (c *conversation) Notified(method string, params json.RawMessage, out agents.Output) {
	n := jsonrpc.Decode[notification](params)
	switch method {
	case "turn/started":
		c.turnStarted(n.ThreadID, n.Turn, out)
	case "turn/completed":
		c.turnCompleted(n.ThreadID, n.Turn, out)
	case "item/started", "item/completed":
		c.item(n.ThreadID, n.Item, method == "item/completed", out)
	case "item/agentMessage/delta":
		c.delta(n, false, n.Delta, out)
	case "item/reasoning/summaryTextDelta", "item/reasoning/textDelta":
		c.delta(n, true, n.Delta, out)
	case "item/reasoning/summaryPartAdded":
		if n.SummaryIndex > 0 {
			c.delta(n, true, "\n\n", out)
		}
	case "item/commandExecution/outputDelta":
		if c.Running[n.ItemID] != nil {
			out.Printed(n.ItemID, n.Delta, false)
		}
	case "turn/plan/updated":
		c.todos(n, out)
	case "mcpServer/startupStatus/updated":
		if n.ThreadID == c.Main && n.Status != "starting" {
			c.listServers(out)
		}
	case "skills/changed":
		if c.Main != "" {
			c.listSkills(out)
		}
	case "hook/completed":
		c.hookEnded(params)
	case "serverRequest/resolved":
		c.withdraw(string(n.RequestID), out)
	case "thread/tokenUsage/updated":
		c.tokensCounted(n.ThreadID, n.TokenUsage, out)
	case "account/rateLimits/updated":
		c.limitsReported(params, out)
	case "error":
		if n.WillRetry {
			c.Retries++
			out.Emit(&agents.Retrying{Attempt: c.Retries, Detail: n.Error.cause()})
		}
	case "warning", "configWarning":
		c.warn(n.Message+n.Summary, out)
	}
}
