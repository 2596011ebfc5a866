package codex

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/jsonrpc"
)

const (
	listSkills    = "skills/list"
	listServers   = "mcpServerStatus/list"
	reloadServers = "config/mcpServer/reload"
)

var serverStates = map[string]agents.ServerState{
	"connected": agents.ServerConnected, "authenticationRequired": agents.ServerSignedOut,
	"failed": agents.ServerFailed, "cancelled": agents.ServerFailed, "disabled": agents.ServerOff,
}

func report(set agents.Toolset, out agents.Output) { out.Emit(&agents.ToolsetReported{Toolset: set}) }

func (c *conversation) ListTools(out agents.Output) {
	c.listSkills(out)
	c.listServers(out)
}

// Reconnect starts every server that has failed or whose config has changed. Codex has no call for one alone.
func (c *conversation) Reconnect(_ string, out agents.Output) { c.call(out, reloadServers, nil) }

func (c *conversation) listServers(out agents.Output) {
	c.ListAgain = c.Peer.Awaits(listServers)
	if !c.ListAgain && c.Main != "" {
		c.call(out, listServers, object{"threadId": c.Main, "detail": "toolsAndAuthOnly", "limit": 1000})
	}
}

func (c *conversation) serversListed(result json.RawMessage, failure *jsonrpc.Error, out agents.Output) {
	if c.ListAgain {
		defer c.listServers(out)
	}
	if failure != nil {
		c.warn("Codex could not list its MCP servers: "+failure.Message, out)
		return
	}
	servers := []agents.ToolServer{}
	for _, listed := range jsonrpc.Decode[struct {
		Data []struct {
			Name, RuntimeStatus, ToolsError string
			Tools                           map[string]struct{}
		}
	}](result).Data {
		server := agents.ToolServer{
			Name: listed.Name, State: cmp.Or(serverStates[listed.RuntimeStatus], agents.ServerStarting),
			Error: strings.TrimPrefix(listed.ToolsError, "MCP startup failed: "),
			Tools: slices.Sorted(maps.Keys(listed.Tools)),
		}
		if server.State == agents.ServerConnected && slices.Contains(c.launch.Spec.ServersOff, server.Name) {
			c.warn("The MCP server "+server.Name+" is still on: it comes from a plugin or from Codex itself.", out)
		}
		servers = append(servers, server)
	}
	report(agents.Toolset{Servers: servers}, out)
}

// noteServersOff reads the reply to config/read. Codex would refuse a setting for a server that it does not define.
func (c *conversation) noteServersOff(reply json.RawMessage) {
	defined := jsonrpc.Decode[struct {
		Config struct {
			Servers map[string]*struct{} `json:"mcp_servers"`
		}
	}](reply).Config.Servers
	c.ServersOff = slices.DeleteFunc(slices.Clone(c.launch.Spec.ServersOff), func(name string) bool {
		return defined[name] == nil
	})
}

func (c *conversation) serversOffConfig() object {
	off := object{}
	for _, name := range c.ServersOff {
		off[name] = object{"enabled": false}
	}
	return off
}

func (c *conversation) listSkills(out agents.Output) {
	c.call(out, listSkills, object{"cwds": []string{c.launch.Spec.Dir}, "forceReload": true})
}

// skillsListed goes on to the models, since the catalog is offered whole.
func (c *conversation) skillsListed(result json.RawMessage, out agents.Output) {
	skills, commands := []agents.Skill{}, []agents.SlashCommand{}
	c.Skills = nil
	for _, folder := range jsonrpc.Decode[struct {
		Data []struct {
			Skills []struct {
				Name, Description, Path string
				Enabled                 bool
			}
			Errors []struct{ Path, Message string }
		}
	}](result).Data {
		for _, skill := range folder.Skills {
			if !skill.Enabled {
				continue
			}
			about := firstLine(skill.Description)
			skills = append(skills, agents.Skill{Name: skill.Name, Description: about, Source: skill.Path})
			if skill.Name != compactCommand.Name && !slices.Contains(c.Skills, skill.Name) {
				c.Skills = append(c.Skills, skill.Name)
				commands = append(commands, agents.SlashCommand{Name: skill.Name, Description: about})
			}
		}
		for _, faulty := range folder.Errors {
			c.warn("Codex left out the skill "+faulty.Path+": "+faulty.Message, out)
		}
	}
	report(agents.Toolset{Skills: skills}, out)
	c.Peer.Call(out, jsonrpc.Call{Method: listModels, Note: string(jsonrpc.Encode(commands))}, object{"limit": 200})
}

// mentionSkill turns a leading /skill into $skill, which is how Codex is told to use one.
func (c *conversation) mentionSkill(text string) string {
	words := strings.Fields(text)
	if len(words) > 0 && words[0][0] == '/' && slices.Contains(c.Skills, words[0][1:]) {
		return strings.Replace(text, "/", "$", 1)
	}
	return text
}
