package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"perch/agents"
	"perch/agents/feature"
	"perch/node/api"
	"perch/node/terminal"
)

// Session is a session that a command names, as it was then.
type Session struct {
	agents.Session
	Server Client
}

// In names the session in a request.
func (s Session) In() feature.InSession { return feature.InSession{ID: s.ID} }

// Command names the session in a command.
func (s Session) Command() feature.Command { return feature.Command{InSession: s.In()} }

// Patient is its server, waited for if need be.
func (s Session) Patient() Patient { return Patient{s.Server} }

// Whole is a terminal.Whole. If the rest of a text cannot be had, the text says so.
func (s Session) Whole(text agents.Text) string {
	if text.Blob == "" {
		return text.Text
	}
	var file feature.File
	err := api.GetBlob.Call(context.Background(), s.Patient(), api.GetBlobRequest{InSession: s.In(), Blob: text.Blob},
		&file)
	if err != nil {
		return fmt.Sprintf("%s\n[cut short, of %d bytes: %v]", text.Text, text.Size, err)
	}
	return string(file.Body)
}

// Session finds a session by its id, or by a beginning that no other id has.
func (g *Env) Session(ctx context.Context, typed string) (s Session, err error) {
	if s.Server, err = g.Client(); err != nil {
		return s, err
	}
	prefix := strings.ToLower(strings.TrimSpace(typed))
	if prefix == "" {
		return s, errors.New("the session's id is empty; `perch ls` lists the ids")
	}
	if uuid.Validate(prefix) == nil {
		err = api.GetSession.Call(ctx, s.Server, feature.InSession{ID: prefix}, &s.Session)
		return s, err
	}
	var matches []string
	for _, archived := range []bool{false, true} {
		sessions, err := s.Server.Sessions(ctx, archived)
		if err != nil {
			return s, err
		}
		for _, candidate := range sessions {
			if strings.HasPrefix(strings.ToLower(candidate.ID), prefix) {
				s.Session, matches = candidate, append(matches, candidate.ID)
			}
		}
	}
	switch len(matches) {
	case 0:
		return s, fmt.Errorf("no session's id begins with %q; `perch ls` lists the ids", terminal.Cell(typed, 40))
	case 1:
		return s, nil
	}
	return s, fmt.Errorf("%d ids begin with %q, such as %s and %s; type more of it", len(matches), prefix,
		matches[0], matches[1])
}

// Sessions reads every page of the list.
func (c Client) Sessions(ctx context.Context, archived bool) ([]agents.Session, error) {
	all := []agents.Session{}
	for after := ""; ; {
		var page api.SessionList
		request := api.ListSessionsRequest{Archived: archived, After: after, Limit: 1000}
		if err := api.ListSessions.Call(ctx, c, request, &page); err != nil {
			return nil, err
		}
		sessions := make([]agents.Session, len(page.Sessions))
		for i, stored := range page.Sessions {
			if err := json.Unmarshal(stored.RawMessage, &sessions[i]); err != nil {
				return nil, err
			}
		}
		all, after = append(all, sessions...), page.Next
		if after == "" {
			return all, nil
		}
	}
}

// CompleteSessions offers the ids of sessions for the first argument. With asking, it offers only those with an open
// ask, and then their asks.
func (g *Env) CompleteSessions(asking bool) cobra.CompletionFunc {
	return func(
		cmd *cobra.Command, args []string, typed string,
	) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
		offer := func(id, description string) {
			if strings.HasPrefix(id, strings.ToLower(typed)) {
				offers = append(offers, cobra.CompletionWithDesc(id, terminal.Cell(description, 60)))
			}
		}
		if server, err := g.Client(); err == nil && len(args) == 0 {
			sessions, _ := server.Sessions(cmd.Context(), false) // A shell has no place for an error.
			for _, s := range sessions {
				if !asking || len(s.Asks) > 0 {
					offer(s.ID, string(s.Status)+" "+s.Title)
				}
			}
		} else if err == nil && asking && len(args) == 1 {
			s, _ := g.Session(cmd.Context(), args[0])
			for _, ask := range s.Asks {
				offer(ask.ID, terminal.Describe(ask, func(t agents.Text) string { return t.Text }))
			}
		}
		return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

// CompleteAgents offers the names of agents.
func (g *Env) CompleteAgents(
	cmd *cobra.Command, _ []string, _ string,
) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	var list api.AgentList
	if api.ListAgents.Call(cmd.Context(), g, struct{}{}, &list) == nil {
		for _, agent := range list.Agents {
			names = append(names, agent.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
