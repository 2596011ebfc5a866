package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"perch/agents"
	"perch/agents/elicit"
)

var _ agents.ToolsetConversation = (*conversation)(nil)

type toolsetState struct {
	// Seen is the servers and their states as the last turn began.
	Seen     string `json:"seen,omitempty"`
	Starting bool   `json:"starting,omitempty"`
}

var serverStates = map[string]agents.ServerState{
	"connected": agents.ServerConnected, "pending": agents.ServerStarting, "needs-auth": agents.ServerSignedOut,
	"disabled": agents.ServerOff,
}

// deniedServers switches servers off for one run. mcp_toggle would write the person's own config.
func deniedServers(names []string) (list []object) {
	for _, name := range names {
		list = append(list, object{"serverName": name})
	}
	return list
}

// checkToolset asks for the details that a turn's first frame leaves out, when it shows a change.
func (c *conversation) checkToolset(frame systemFrame, out agents.Output) {
	seen := fmt.Sprint(frame.Servers)
	if frame.Servers == nil || c.launch.Confined || seen == c.Toolset.Seen {
		return
	}
	if c.Toolset.Seen == "" {
		c.send(out, request{Subtype: "get_settings", Toolset: true}, nil)
	}
	c.Toolset.Seen = seen
	c.listServers(out)
}

func (c *conversation) listServers(out agents.Output) {
	c.send(out, request{Subtype: "mcp_status", Toolset: true}, nil)
}

func (c *conversation) ListTools(out agents.Output) {
	c.send(out, request{Subtype: "get_context_usage", Toolset: true}, object{"detail": "summary"})
}

func (c *conversation) Reconnect(server string, out agents.Output) {
	c.send(out, request{Subtype: "mcp_reconnect", Toolset: true}, object{"serverName": server})
}

func (c *conversation) toolsetReply(subtype string, reply json.RawMessage, failed bool, out agents.Output) {
	switch {
	case subtype == "get_context_usage", subtype == "mcp_reconnect":
		reportLoaded(reply, out)
		c.listServers(out)
	case failed:
		c.unknown("refusal of " + subtype)
	case subtype == "mcp_status":
		c.reportServers(reply, out)
	case subtype == "get_settings":
		told := map[string]bool{}
		for _, e := range as[struct {
			Errors []struct{ File, Path, Message string }
		}](reply).Errors {
			if !told[e.File] {
				problem := brokenSettings(cmp.Or(e.File, "its settings"),
					strings.TrimPrefix(e.Path+": "+e.Message, ": "))
				out.Emit(&agents.Notice{Level: agents.LevelWarning, Problem: *problem})
			}
			told[e.File] = true
		}
	}
}

func (c *conversation) reportServers(reply json.RawMessage, out agents.Output) {
	servers := []agents.ToolServer{}
	c.Toolset.Starting = false
	for _, s := range as[struct {
		MCPServers []struct {
			Name, Status, Error string
			Tools               []struct{ Name string }
		}
	}](reply).MCPServers {
		server := agents.ToolServer{
			Name: s.Name, State: cmp.Or(serverStates[s.Status], agents.ServerFailed),
			Error: agents.Shorten(s.Error, 500),
		}
		for _, tool := range s.Tools {
			server.Tools = append(server.Tools, tool.Name)
		}
		c.Toolset.Starting = c.Toolset.Starting || server.State == agents.ServerStarting
		servers = append(servers, server)
	}
	out.Emit(&agents.ToolsetReported{Toolset: agents.Toolset{Servers: servers}})
}

// reportLoaded takes the skills and instruction files from a measure of the context.
func reportLoaded(reply json.RawMessage, out agents.Output) {
	loaded := as[struct {
		MemoryFiles []struct{ Path string }
		Skills      struct {
			SkillFrontmatter []struct{ Name, Source, Path string }
		}
	}](reply)
	if loaded.MemoryFiles == nil {
		return
	}
	set := agents.Toolset{Skills: []agents.Skill{}, Instructions: []string{}}
	for _, file := range loaded.MemoryFiles {
		set.Instructions = append(set.Instructions, file.Path)
	}
	for _, skill := range loaded.Skills.SkillFrontmatter {
		set.Skills = append(set.Skills, agents.Skill{Name: skill.Name, Source: cmp.Or(skill.Path, skill.Source)})
	}
	out.Emit(&agents.ToolsetReported{Toolset: set})
}

// elicitation is an MCP server's question.
type elicitation struct {
	Server       string `json:"mcp_server_name"`
	Message, URL string
	Schema       json.RawMessage `json:"requested_schema"`
}

func (c *conversation) elicit(id string, e elicitation, out agents.Output) {
	if _, open := c.Asks[id]; open {
		return
	}
	ask, err := elicit.Ask(id, agents.ServerRequest{Name: e.Server, Message: e.Message, URL: e.URL}, e.Schema)
	if err != nil {
		out.Emit(&agents.Notice{Level: agents.LevelWarning, Problem: *agents.LaunchProblem(err)})
		respond(out, id, elicit.Reply(nil, agents.Answer{}))
		return
	}
	c.Asks[id] = openAsk{Type: ask.Type, Form: ask.Questions}
	out.Emit(&agents.AskOpened{Ask: ask})
}
