package main

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"perch/agents"
	"perch/agents/session"
	"perch/node"
	"perch/store"
)

func newStopCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "stop (ID | --all)",
		Short: "End a session's turn and clear its queue, or end every agent", Args: takes(0, 1),
		ValidArgsFunction: g.completeSessions(false)}
	all := cmd.Flags().Bool("all", false,
		"end every agent's process and pause the queues; works with no server running")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *all == (len(args) == 1) {
			return errors.New("name a session, or give --all, but not both")
		} else if !*all {
			return stopSession(cmd, g, args[0], *asJSON)
		}
		if err := stopAll(cmd, g); err != nil {
			return err
		} else if *asJSON {
			return printJSON(cmd, map[string]bool{"stopped": true})
		}
		say(cmd.OutOrStdout(), "No agent is running now. Queued prompts are kept.")
		return nil
	}
	return cmd
}

// stopSession prints the prompts that were queued, in full, since nothing else holds them any more.
func stopSession(cmd *cobra.Command, g *globals, id string, asJSON bool) error {
	s, err := g.session(cmd.Context(), id)
	if err != nil {
		return err
	}
	var reply session.Reply
	if err := s.server.command(cmd.Context(), s.path("/stop"), nil, &reply); err != nil {
		return err
	}
	for i, prompt := range reply.Returned {
		reply.Returned[i].Text = agents.Text{Text: s.whole(prompt.Text)}
	}
	if asJSON {
		return printJSON(cmd, reply)
	}
	for _, prompt := range reply.Returned {
		say(cmd.ErrOrStderr(), "Taken off the queue:")
		say(cmd.OutOrStdout(), "%s", prompt.Text.Text)
	}
	return nil
}

func stopAll(cmd *cobra.Command, g *globals) error {
	server, err := g.client()
	if err == nil {
		return server.call(cmd.Context(), "POST", "/api/v1/agents/stop", nil, nil)
	}
	w := &wiring{cmd: cmd, data: string(g.data), flags: &serveFlags{}}
	if _, missing := os.Stat(databasePath(w.data)); errors.Is(missing, fs.ErrNotExist) {
		return err
	}
	w.flags.register(pflag.NewFlagSet("defaults", pflag.ContinueOnError))
	return haltHeldAgents(cmd.Context(), w)
}

// haltHeldAgents stands in for the server just long enough to end the agents that one left, and to record that.
func haltHeldAgents(ctx context.Context, w *wiring) (err error) {
	lock, err := node.Claim(w.data)
	if err != nil {
		return err
	}
	defer lock.Close()
	if w.store, err = store.Open(ctx, databasePath(w.data)); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.store.Close()) }()
	if err := w.wireSessions(ctx); err != nil {
		return err
	}
	return w.sessions.HaltAndClose(ctx)
}
