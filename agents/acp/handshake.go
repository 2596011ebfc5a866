package acp

import (
	"cmp"
	"encoding/json"
	"fmt"

	"perch/agents"
	"perch/agents/acp/relay"
	"perch/agents/jsonrpc"
)

const protocolVersion = 1

func (c *conversation) Start(out agents.Output) {
	c.Catalog = &agents.Catalog{Commands: c.info.Commands}
	c.request(out, "initialize", "", object{
		"protocolVersion": protocolVersion, "clientCapabilities": object{},
		"clientInfo": object{"name": "perch", "version": "1"},
	})
}

// handshake takes the reply to one step, and sends the next.
func (c *conversation) handshake(method string, result json.RawMessage, failure *jsonrpc.Error, out agents.Output) {
	switch {
	case failure != nil:
		out.Fail(c.startProblem(method, failure))
	case c.discarded && method == "session/new":
		c.Session = jsonrpc.Decode[offered](result).SessionID
		c.Discard(out)
	case c.discarded:
	case method == "initialize" && c.launch.ForkAt != "":
		c.Images = c.info.Images
		c.request(out, relay.Fork, "", relay.Forking{Session: c.launch.Resume, Through: c.launch.ForkAt})
	case method == relay.Fork:
		c.Session = jsonrpc.Decode[string](result)
		c.request(out, "session/resume", "",
			object{"cwd": c.launch.Spec.Dir, "mcpServers": []object{}, "sessionId": c.Session})
	case method == "initialize":
		c.openSession(result, out)
	case method == relay.Attach:
		c.attached(jsonrpc.Decode[relay.Setup](result), out)
	default:
		opened := jsonrpc.Decode[offered](result)
		c.Session = cmp.Or(opened.SessionID, c.Session)
		c.learn(opened)
		if c.OpenCode != nil {
			c.request(out, relay.Attach, "", relay.Inquiry{Added: c.addedRules()})
		} else {
			c.ready(out)
		}
	}
}

func (c *conversation) ready(out agents.Output) {
	c.Ready = true
	out.Offer(*c.Catalog)
	out.Ready()
}

func (c *conversation) openSession(result json.RawMessage, out agents.Output) {
	agent := jsonrpc.Decode[struct {
		ProtocolVersion   int
		AgentInfo         struct{ Name string }
		AgentCapabilities struct {
			LoadSession         bool
			PromptCapabilities  struct{ Image bool }
			SessionCapabilities struct{ Resume *struct{} }
		}
	}](result)
	if agent.ProtocolVersion != protocolVersion {
		out.Fail(&agents.Problem{Code: agents.CodeUnsupported, Remedy: "Update perch or the agent.",
			Detail: fmt.Sprintf("%s speaks version %d of ACP, and perch speaks version %d.", c.info.Title,
				agent.ProtocolVersion, protocolVersion)})
		return
	}
	can := agent.AgentCapabilities
	c.Images, c.TitleIsCommand = can.PromptCapabilities.Image, agent.AgentInfo.Name == "gemini-cli"
	method, params := "session/new", object{"cwd": c.launch.Spec.Dir, "mcpServers": []object{}}
	switch {
	case c.launch.Resume == "":
		c.Cost = new(0.0)
	case can.SessionCapabilities.Resume != nil:
		method = "session/resume"
	case can.LoadSession:
		method = "session/load"
	default:
		out.Fail(&agents.Problem{Code: agents.CodeResumeFailed,
			Detail: c.info.Title + " cannot resume a conversation once its process has ended.",
			Remedy: "Your prompt is kept. Go on in a new conversation, without the agent's memory."})
		return
	}
	if method != "session/new" {
		c.Session, params["sessionId"] = c.launch.Resume, c.launch.Resume
	}
	c.request(out, method, "", params)
}
