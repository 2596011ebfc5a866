package agents

import (
	"cmp"
	"slices"
)

// Toolset is what an agent has loaded beside its own tools. A nil list is one that it has not reported.
type Toolset struct {
	Servers      []ToolServer `json:"servers,omitzero" doc:"MCP servers. Absent if the agent has not reported them, as are the others."`
	Skills       []Skill      `json:"skills,omitzero"`
	Instructions []string     `json:"instructions,omitzero" doc:"The paths of the instruction files that it has loaded."`
}

// ToolServer is one MCP server. Its config is left out, since that may hold keys.
type ToolServer struct {
	Name  string      `json:"name"`
	State ServerState `json:"state" enum:"starting,connected,failed,signed_out,off"`
	Error string      `json:"error,omitempty" doc:"Why it failed."`
	Tools []string    `json:"tools,omitempty" doc:"Their names, if the agent gives them."`
}

// ServerState is how far an MCP server has come.
type ServerState string

const (
	ServerStarting  ServerState = "starting"
	ServerConnected ServerState = "connected"
	ServerFailed    ServerState = "failed"
	ServerSignedOut ServerState = "signed_out"
	ServerOff       ServerState = "off"
)

// Skill is a set of instructions that the agent loads when it needs them.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Source      string `json:"source,omitempty" doc:"Where it comes from, in the agent's words or as a path."`
}

// ToolsetConversation is a Conversation that emits ToolsetReported. Both calls come only after Ready, at any point of a
// turn, and each is followed by a report of the servers.
type ToolsetConversation interface {
	// ListTools reports the toolset afresh.
	ListTools(Output)
	// Reconnect starts one MCP server again.
	Reconnect(server string, out Output)
}

// ToolsetReported replaces each of its lists that is not nil. A driver emits it, and the session keeps the latest apart
// from the log. The session also gives the notice of a server that has failed.
type ToolsetReported struct{ Toolset }

func (*ToolsetReported) Kind() string { return "toolset_reported" }

// NewFailures words each failure that is not among those known, and returns those that are known from now on.
func (t Toolset) NewFailures(known []string) (problems []*Problem, failing []string) {
	if t.Servers == nil {
		return nil, known
	}
	for _, server := range t.Servers {
		told := slices.Contains(known, server.Name)
		problem := server.Problem()
		if problem != nil || told && server.State == ServerStarting {
			failing = append(failing, server.Name)
		}
		if problem != nil && !told {
			problems = append(problems, problem)
		}
	}
	return problems, failing
}

// Problem says why a server's tools are missing. It is nil unless that needs a person.
func (s ToolServer) Problem() *Problem {
	switch name := Shorten(s.Name, 80); s.State {
	case ServerFailed:
		cause := Shorten(OneLine(cmp.Or(s.Error, "the agent gives no cause")), 500)
		return Problemf(CodeServerFailed, "The MCP server %q did not start: %s", name, cause).
			WithRemedy("The agent goes on without its tools. Reconnect it or switch it off under Tools.")
	case ServerSignedOut:
		return Problemf(CodeServerFailed, "The MCP server %q is not signed in.", name).
			WithRemedy("Sign in to it from the agent's terminal on this machine, then reconnect it under Tools.")
	}
	return nil
}
