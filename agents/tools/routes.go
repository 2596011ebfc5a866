package tools

import (
	"context"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
	"perch/agents/session"
)

// ServerAction is what to do with one MCP server.
type ServerAction struct {
	Server string `json:"server" minLength:"1" maxLength:"500"`
	Action string `json:"action" enum:"reconnect,off,on" doc:"Off and on hold for this session, from its next turn."`
}

// ControlRequest is the request of Control.
type ControlRequest struct {
	feature.Command
	Body ServerAction
}

var List = feature.Endpoint[feature.InSession, SessionTools]{
	Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/tools", ID: "listTools",
	Doc: "List a session's MCP servers, skills and instruction files",
}

var Control = feature.Endpoint[ControlRequest, SessionTools]{
	Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/tools", ID: "controlToolServer",
	Doc: "Reconnect an MCP server, or switch it off or on",
}

// New returns the feature.
func New(sessions *session.Manager) feature.Feature {
	s := service{sessions}
	return feature.Feature{Routes: []feature.Route{feature.Serve(List, s.list), feature.Serve(Control, s.control)}}
}

func (s service) list(ctx context.Context, in *feature.InSession) (SessionTools, error) {
	tools, _, err := s.fresh(ctx, in.ID, "", listPatience)
	return tools, err
}

func (s service) control(ctx context.Context, in *ControlRequest) (SessionTools, error) {
	server, err := s.server(ctx, in.ID, in.Body.Server)
	if err != nil {
		return SessionTools{}, err
	}
	if in.Body.Action == "reconnect" {
		return s.reconnect(ctx, in.ID, server)
	}
	on := in.Body.Action == "on"
	if err := s.sessions.SwitchServer(ctx, in.Caller(ctx), in.ID, server.Name, on); err != nil {
		return SessionTools{}, err
	}
	tools, err := s.last(ctx, in.ID)
	if on && tools.find(server.Name) < 0 {
		tools.Servers = append(tools.Servers, agents.ToolServer{Name: server.Name, State: agents.ServerStarting})
	}
	return tools, err
}

func (s service) reconnect(ctx context.Context, id string, server agents.ToolServer) (SessionTools, error) {
	if server.State == agents.ServerOff {
		return SessionTools{}, agents.Problemf(agents.CodeInvalid, "The MCP server %q is off.", server.Name).
			WithRemedy("Switch it on.")
	}
	tools, asked, err := s.fresh(ctx, id, server.Name, reconnectPatience)
	if err == nil && !asked {
		err = agents.Problemf(agents.CodeBusy, "The agent is not running.").
			WithRemedy("Send a prompt: it connects every server as it starts.")
	}
	return tools, err
}
