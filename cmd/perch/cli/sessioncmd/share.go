package sessioncmd

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"perch/cmd/perch/cli"
	"perch/node/share"
)

func (g Commands) Share() *cobra.Command {
	cmd := &cobra.Command{Use: "share ID", Short: "Print a public link that watches a session, or revoke it",
		Args:              cli.Takes(1, 1),
		ValidArgsFunction: g.CompleteSessions(false)}
	var request share.NewShare
	revoke := cmd.Flags().Bool("revoke", false, "end the session's link, and cut its guests off")
	lasts := cli.Span(24 * time.Hour)
	cmd.Flags().Var(&lasts, "for", "how long the link lasts, up to 30d")
	cmd.Flags().BoolVar(&request.FromNow, "from-now", false, "hide what has happened so far")
	cmd.Flags().BoolVar(&request.Details, "details", false, "show tool input and output, and thinking")
	cmd.Flags().BoolVar(&request.Replace, "replace", false, "revoke the session's present link, if it has one")
	for _, other := range []string{"for", "from-now", "details", "replace"} {
		cmd.MarkFlagsMutuallyExclusive("revoke", other)
	}
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if lasts < cli.Span(time.Second) || lasts > cli.Span(720*time.Hour) {
			return errors.New("--for must be from 1s to 720h, which is 30d")
		}
		s, err := g.Session(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		if *revoke {
			return revokeShare(cmd, s, *asJSON)
		}
		var made *share.Share
		request.Seconds = lasts.Seconds()
		if err := share.CreateShare.Call(cmd.Context(), s.Server,
			share.CreateShareRequest{Command: s.Command(), Body: request}, &made); err != nil {
			return err
		} else if *asJSON {
			return cli.PrintJSON(cmd, made)
		}
		cli.Say(cmd.OutOrStdout(), "%s", made.URL)
		cli.Say(cmd.ErrOrStderr(), "Anyone with this link can watch until %s. It is shown only now.",
			made.Expires.Local().Format("2 Jan 15:04"))
		return nil
	}
	return cmd
}

func revokeShare(cmd *cobra.Command, s cli.Session, asJSON bool) error {
	if err := share.RevokeShare.Call(cmd.Context(), s.Server, s.In(), nil); err != nil {
		return err
	} else if asJSON {
		return cli.PrintJSON(cmd, map[string]bool{"revoked": true})
	}
	cli.Say(cmd.OutOrStdout(), "This session has no link now.")
	return nil
}
