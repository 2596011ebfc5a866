package relay

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"slices"

	"perch/agents"
	"perch/agents/jsonrpc"
)

// ServerChanges names the MCP servers to start and to stop before the toolset is listed.
type ServerChanges struct {
	Connect []string `json:"connect,omitempty"`
	Off     []string `json:"off,omitempty"`
}

var serverStates = map[string]agents.ServerState{
	"connected": agents.ServerConnected, "failed": agents.ServerFailed, "disabled": agents.ServerOff,
	"needs_auth": agents.ServerSignedOut, "needs_client_registration": agents.ServerSignedOut,
}

func (s *server) toolset(changes ServerChanges) (set agents.Toolset, err error) {
	var servers map[string]struct{ Status, Error string }
	if err := s.call("/mcp", nil, &servers); err != nil {
		return set, err
	}
	for name, server := range servers {
		switch path, off := "/mcp/"+url.PathEscape(name), slices.Contains(changes.Off, name); {
		case off && server.Status != "disabled":
			err = errors.Join(err, s.call(path+"/disconnect", jsonrpc.Object{}, new(any)))
		case !off && slices.Contains(changes.Connect, name):
			err = errors.Join(err, s.call(path+"/connect", jsonrpc.Object{}, new(any)))
		}
	}
	var skills []struct{ Name, Description, Location string }
	err = errors.Join(err, s.call("/mcp", nil, &servers), s.call("/skill", nil, &skills))
	set = agents.Toolset{Servers: []agents.ToolServer{}, Skills: []agents.Skill{}}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		state := cmp.Or(serverStates[servers[name].Status], agents.ServerStarting)
		set.Servers = append(set.Servers, agents.ToolServer{Name: name, State: state, Error: servers[name].Error})
	}
	for _, skill := range skills {
		about := agents.Shorten(agents.OneLine(skill.Description), 200)
		set.Skills = append(set.Skills, agents.Skill{Name: skill.Name, Description: about, Source: skill.Location})
	}
	return set, err
}
