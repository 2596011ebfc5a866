package sessioncmd

import (
	"slices"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/cmd/perch/cli"
	"perch/node/api"
)

func (g Commands) Relocate() *cobra.Command {
	cmd := &cobra.Command{
		Use: "relocate ID DIR", Short: "Point a session at its folder after that was moved or renamed",
		Args: cli.Takes(2, 2), ValidArgsFunction: g.CompleteSessions(false),
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var dir cli.Path
		if err := dir.Set(args[1]); err != nil {
			return err
		}
		s, err := g.Session(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		var reply agents.Reply
		change := api.ChangeSessionRequest{Command: s.Command(), Body: agents.Changes{Dir: new(g.Folder(dir))}}
		if err := api.ChangeSession.Call(cmd.Context(), s.Server, change, &reply); err != nil {
			return err
		}
		cli.Say(cmd.OutOrStdout(), "The session works in %s now.", reply.Session.Spec.Dir)
		if !slices.ContainsFunc(reply.Session.Pauses, func(p agents.Pause) bool {
			return p.Code == agents.CodeBadFolder
		}) {
			return nil
		}
		resume := api.ResumeSessionRequest{Command: s.Command()}
		resume.Body.Action = agents.ResumeQueue
		return api.ResumeSession.Call(cmd.Context(), s.Server, resume, nil)
	}
	return cmd
}
