package acp

import (
	"cmp"
	"encoding/json"
	"slices"

	"perch/agents"
	"perch/agents/acp/relay"
	"perch/agents/jsonrpc"
)

func (c *conversation) ListTools(out agents.Output) { c.askToolset(nil, out) }

func (c *conversation) Reconnect(server string, out agents.Output) {
	c.askToolset([]string{server}, out)
}

// switchServers reports whether the running agent can follow.
func (c *conversation) switchServers(off []string, out agents.Output) bool {
	if slices.Equal(off, c.OpenCode.Off) {
		return true
	}
	if !c.OpenCode.Toolset {
		return false
	}
	on := slices.DeleteFunc(slices.Clone(c.OpenCode.Off), func(name string) bool { return slices.Contains(off, name) })
	c.OpenCode.Off = off
	c.askToolset(on, out)
	return true
}

func (c *conversation) askToolset(connect []string, out agents.Output) {
	o := c.OpenCode
	if o == nil || !o.Toolset {
		return
	}
	waiting := cmp.Or(o.Waiting, &relay.ServerChanges{})
	o.Waiting = &relay.ServerChanges{Connect: slices.Concat(waiting.Connect, connect), Off: o.Off}
	if !c.Peer.Awaits(relay.Toolset) {
		c.request(out, relay.Toolset, "", o.Waiting)
		o.Waiting = nil
	}
}

func (c *conversation) toolsetListed(result json.RawMessage, failure *jsonrpc.Error, out agents.Output) {
	switch {
	case c.OpenCode.Waiting != nil:
		c.askToolset(nil, out)
	case failure != nil:
		c.warn(out, agents.CodeAgentFailed, "OpenCode could not list or change its MCP servers: %s", said(failure))
	default:
		out.Emit(&agents.ToolsetReported{Toolset: jsonrpc.Decode[agents.Toolset](result)})
	}
}
