// Package tools shows what a session's agent has loaded, and reconnects its MCP servers or switches them off.
package tools

import (
	"context"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/session"
)

// How long the agent is given to list its tools and to reconnect a server, and how often its report is looked for.
const (
	listPatience      = 5 * time.Second
	reconnectPatience = 10 * time.Second
	lookEvery         = 50 * time.Millisecond
)

// SessionTools is a session's toolset, as well as it is known.
type SessionTools struct {
	agents.Toolset
	Supported bool      `json:"supported" doc:"The agent reports its tools."`
	Live      bool      `json:"live" doc:"The running agent has just said this. Otherwise it is the last report."`
	Reported  time.Time `json:"reported_at,omitzero"`
}

type service struct{ sessions *session.Manager }

// last is the stored report, with the session's own switches laid over it.
func (s service) last(ctx context.Context, id string) (tools SessionTools, err error) {
	state, err := s.sessions.Get(ctx, id)
	if err != nil {
		return tools, err
	}
	if driver, err := s.sessions.Agents.Driver(state.Spec.Agent); err == nil {
		tools.Supported = driver.Info().Toolset
	}
	tools.Toolset, tools.Reported, err = s.sessions.Agents.Toolset(ctx, id)
	for _, name := range state.Spec.ServersOff {
		off := agents.ToolServer{Name: name, State: agents.ServerOff}
		if i := tools.find(name); i >= 0 {
			tools.Servers[i] = off
		} else {
			tools.Servers = append(tools.Servers, off)
		}
	}
	return tools, err
}

func (t SessionTools) find(server string) int {
	return slices.IndexFunc(t.Servers, func(s agents.ToolServer) bool { return s.Name == server })
}

// fresh asks a running agent and waits for its report. asked is false if none is running.
func (s service) fresh(
	ctx context.Context, id, reconnect string, patience time.Duration,
) (tools SessionTools, asked bool, err error) {
	began := time.Now()
	if asked, err = s.sessions.AskTools(ctx, id, reconnect); err != nil {
		return tools, false, err
	}
	for {
		tools, err = s.last(ctx, id)
		tools.Live = asked && tools.Reported.After(began)
		if err != nil || !asked || tools.Live || time.Since(began) > patience {
			return tools, asked, err
		}
		select {
		case <-time.After(lookEvery):
		case <-ctx.Done():
			return tools, asked, ctx.Err()
		}
	}
}

func (s service) server(ctx context.Context, id, name string) (agents.ToolServer, error) {
	tools, err := s.last(ctx, id)
	if err != nil {
		return agents.ToolServer{}, err
	}
	if i := tools.find(name); i >= 0 {
		return tools.Servers[i], nil
	}
	return agents.ToolServer{}, agents.Problemf(agents.CodeNotFound, "This session has no MCP server %q.",
		agents.Shorten(name, 80)).WithRemedy("Use a name from the session's list of tools.")
}
