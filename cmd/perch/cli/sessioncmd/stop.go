package sessioncmd

import (
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/agents/commands"
	"perch/agents/session"
	"perch/cmd/perch/cli"
	"perch/node"
	"perch/node/api"
	"perch/store"
)

func (g Commands) Stop() *cobra.Command {
	cmd := &cobra.Command{Use: "stop (ID | --all)",
		Short: "End a session's turn and clear its queue, or end every agent", Args: cli.Takes(0, 1),
		ValidArgsFunction: g.CompleteSessions(false)}
	all := cmd.Flags().Bool("all", false,
		"end every agent and command, and pause the queues; works with no server running")
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *all == (len(args) == 1) {
			return errors.New("name a session, or give --all, but not both")
		} else if !*all {
			return stopSession(cmd, g, args[0], *asJSON)
		}
		if err := stopAll(cmd, g); err != nil {
			return err
		} else if *asJSON {
			return cli.PrintJSON(cmd, map[string]bool{"stopped": true})
		}
		cli.Say(cmd.OutOrStdout(), "No agent is running now. Queued prompts are kept.")
		return nil
	}
	return cmd
}

// stopSession prints the prompts that were queued, in full, since nothing else holds them any more.
func stopSession(cmd *cobra.Command, g Commands, id string, asJSON bool) error {
	s, err := g.Session(cmd.Context(), id)
	if err != nil {
		return err
	}
	var reply agents.Reply
	if err := api.StopSession.Call(cmd.Context(), s.Patient(), s.Command(), &reply); err != nil {
		return err
	}
	for i, prompt := range reply.Returned {
		reply.Returned[i].Text = agents.Text{Text: s.Whole(prompt.Text)}
	}
	if asJSON {
		return cli.PrintJSON(cmd, reply)
	}
	for _, prompt := range reply.Returned {
		cli.Say(cmd.ErrOrStderr(), "Taken off the queue:")
		cli.Say(cmd.OutOrStdout(), "%s", prompt.Text.Text)
	}
	return nil
}

func stopAll(cmd *cobra.Command, g Commands) error {
	server, err := g.Client()
	if err == nil {
		return api.StopAgents.Call(cmd.Context(), server, struct{}{}, nil)
	}
	if _, missing := os.Stat(g.Database()); errors.Is(missing, fs.ErrNotExist) || g.On != "" {
		return err
	}
	// This stands in for the server just long enough to end the agents that one left, and to record that.
	lock, err := node.Claim(string(g.Data))
	if err != nil {
		return err
	}
	defer lock.Close()
	return g.WithoutServer(cmd.Context(), func(sessions *session.Manager, _ *store.Store) error {
		return errors.Join(sessions.HaltAndClose(cmd.Context()), commands.StopHeld(string(g.Data)))
	})
}
