package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"perch/agents"
	"perch/node/terminal"
)

const sessionsPath = "/api/v1/sessions"

// remoteSession is a session that a command names, as it was then.
type remoteSession struct {
	agents.Session
	server client
}

func (s remoteSession) path(rest string) string { return sessionsPath + "/" + s.ID + rest }

// whole is a terminal.Whole. If the rest of a text cannot be had, the text says so.
func (s remoteSession) whole(text agents.Text) string {
	if text.Blob == "" {
		return text.Text
	}
	var content []byte
	err := s.server.persist(func(c client) error {
		return c.call(context.Background(), "GET", s.path("/blobs/"+text.Blob), nil, &content)
	})
	if err != nil {
		return fmt.Sprintf("%s\n[cut short, of %d bytes: %v]", text.Text, text.Size, err)
	}
	return string(content)
}

// session finds a session by its id, or by a beginning that no other id has.
func (g *globals) session(ctx context.Context, typed string) (s remoteSession, err error) {
	if s.server, err = g.client(); err != nil {
		return s, err
	}
	prefix := strings.ToLower(strings.TrimSpace(typed))
	if prefix == "" {
		return s, errors.New("the session's id is empty; `perch ls` lists the ids")
	}
	if uuid.Validate(prefix) == nil {
		err = s.server.call(ctx, "GET", sessionsPath+"/"+prefix, nil, &s.Session)
		return s, err
	}
	var matches []string
	for _, archived := range []bool{false, true} {
		sessions, err := s.server.sessions(ctx, archived)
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

// sessions reads every page of the list.
func (c client) sessions(ctx context.Context, archived bool) ([]agents.Session, error) {
	all := []agents.Session{}
	for after := ""; ; {
		var page struct {
			Sessions []agents.Session
			Next     string
		}
		path := fmt.Sprintf("%s?limit=1000&archived=%t&after=%s", sessionsPath, archived, url.QueryEscape(after))
		if err := c.call(ctx, "GET", path, nil, &page); err != nil {
			return nil, err
		}
		all, after = append(all, page.Sessions...), page.Next
		if after == "" {
			return all, nil
		}
	}
}

// completeSessions offers the ids of sessions for the first argument. With asking, it offers only those with an open
// ask, and then their asks.
func (g *globals) completeSessions(asking bool) cobra.CompletionFunc {
	return func(
		cmd *cobra.Command, args []string, typed string,
	) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
		offer := func(id, description string) {
			if strings.HasPrefix(id, strings.ToLower(typed)) {
				offers = append(offers, cobra.CompletionWithDesc(id, terminal.Cell(description, 60)))
			}
		}
		if server, err := g.client(); err == nil && len(args) == 0 {
			sessions, _ := server.sessions(cmd.Context(), false) // A shell has no place for an error.
			for _, s := range sessions {
				if !asking || len(s.Asks) > 0 {
					offer(s.ID, string(s.Status)+" "+s.Title)
				}
			}
		} else if err == nil && asking && len(args) == 1 {
			s, _ := g.session(cmd.Context(), args[0])
			for _, ask := range s.Asks {
				offer(ask.ID, terminal.Describe(ask, func(t agents.Text) string { return t.Text }))
			}
		}
		return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}
