package machinecmd

import (
	"strings"

	"github.com/spf13/cobra"

	"perch/cmd/perch/cli"
	"perch/node/access"
	"perch/node/api"
	"perch/node/browser"
)

func (g Commands) Open() *cobra.Command {
	cmd := &cobra.Command{Use: "open [ID]", Short: "Open the app, or one session, in this machine's browser",
		Args:              cli.Takes(0, 1),
		ValidArgsFunction: g.CompleteSessions(false)}
	printOnly := cmd.Flags().Bool("print", false, "only print the one-time address")
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		server, err := g.Client()
		if err != nil {
			return err
		}
		page := "/"
		if len(args) > 0 {
			s, err := g.Session(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			page = "/app/m/local/s/" + s.ID
		}
		var link api.Link
		if err := api.NewLocalCode.Call(cmd.Context(), server, struct{}{}, &link); err != nil {
			return err
		}
		link.URL = strings.Replace(link.URL, "/#", page+"#", 1)
		if *asJSON {
			return cli.PrintJSON(cmd, link)
		}
		cli.Say(cmd.OutOrStdout(), "%s", link.URL)
		if *printOnly {
			return nil
		}
		if err := browser.Open(cmd.Context(), link.URL); err != nil {
			cli.Say(cmd.ErrOrStderr(), "No browser opened it: %v. The address works once, within %.0f minutes; "+
				"from another computer, forward its port with ssh -L.", err, access.CodeLifetime.Minutes())
		}
		return nil
	}
	return cmd
}
