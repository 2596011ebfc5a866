package history

import (
	"context"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/shell"
)

// ToTerminal parks a session's agent, and returns the command that goes on with its conversation.
func (s *Service) ToTerminal(ctx context.Context, id string) (TerminalCommand, error) {
	if err := s.Sessions.Park(ctx, id); err != nil {
		return TerminalCommand{}, err
	}
	state, err := s.Sessions.Get(ctx, id)
	if err != nil {
		return TerminalCommand{}, err
	}
	if state.Conversation == "" || state.ForkAt != "" {
		return TerminalCommand{}, agents.Problemf(agents.CodeInvalid,
			"This session has no conversation of its own yet.").WithRemedy("Send it a prompt first.")
	}
	// The terminal is to resume what the chat shows.
	if err := s.takeBack(ctx, state); err != nil && !agents.HasCode(err, agents.CodeBusy) {
		return TerminalCommand{}, err
	}
	return s.command(ctx, state.Spec, state.Conversation)
}

// Command is ToTerminal for a conversation, which need not have a session.
func (s *Service) Command(ctx context.Context, id string) (TerminalCommand, error) {
	c, err := s.Get(ctx, id)
	if err != nil {
		return TerminalCommand{}, err
	} else if c.Session != "" {
		return s.ToTerminal(ctx, c.Session)
	}
	return s.command(ctx, agents.Spec{Agent: c.Agent, Account: c.Account, Dir: c.Dir}, id)
}

func (s *Service) command(ctx context.Context, spec agents.Spec, id string) (c TerminalCommand, err error) {
	if s.inBox(spec) {
		return c, agents.Problemf(agents.CodeUnsupported, "This agent keeps a contained conversation to itself.").
			WithRemedy("Choose another mode first.")
	}
	info, format := s.driver(spec.Agent)
	if format == nil {
		return c, agents.Problemf(agents.CodeUnsupported, "perch does not know how %s resumes in a terminal.",
			info.Title).WithRemedy("Go on with it here.")
	}
	if s.held(ctx, Conversation{ID: id, Agent: spec.Agent, Dir: spec.Dir}) {
		return c, agents.Problemf(agents.CodeBusy, "This conversation is already open in a terminal.").
			WithRemedy("Go on there, or quit it first.")
	}
	// This brings the conversation into the account's folder.
	if _, _, err := s.Accounts.Prepare(ctx, agents.Launch{Spec: spec, Resume: id}); err != nil {
		return c, err
	}
	login, err := s.Accounts.TerminalLogin(ctx, spec.Agent, spec.Account)
	if err != nil {
		return c, err
	}
	c = TerminalCommand{Dir: spec.Dir, Program: login.Path, Args: format.Terminal(id), Env: login.Env}
	if withAccounts, ok := format.(agents.AccountDriver); ok && spec.Account == "" {
		if name := withAccounts.Home(s.Environ).DirVar; agents.Getenv(s.Environ, name) != "" {
			c.Env = append(c.Env, name+"="+agents.Getenv(s.Environ, name))
		}
	}
	c.Line = c.shellLine()
	return c, nil
}

func (c TerminalCommand) shellLine() string {
	var words, settings []string
	if len(c.Env) > 0 {
		words = []string{"env"}
	}
	for _, change := range c.Env {
		if strings.Contains(change, "=") {
			settings = append(settings, change)
		} else {
			words = append(words, "-u", change)
		}
	}
	line := "cd " + shell.Line(c.Dir) + " &&"
	for _, word := range slices.Concat(words, settings, []string{c.Program}, c.Args) {
		line += " " + shell.Line(word)
	}
	return line
}
