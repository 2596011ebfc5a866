package machinecmd

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"perch/cmd/perch/cli"
	"perch/node/access"
	"perch/node/api"
)

func (g Commands) Login() *cobra.Command {
	cmd := &cobra.Command{Use: "login", Short: "Log the running perch in to your tailnet", Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "print the login page's address as JSON, and do not wait")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		server, err := g.Client()
		if err != nil {
			return err
		}
		var page api.Link
		err = api.LogIn.Call(cmd.Context(), server, struct{}{}, &page)
		if refusal, ok := errors.AsType[*access.Refusal](err); err != nil &&
			(!ok || refusal.Code != "already_logged_in") {
			return err
		} else if *asJSON {
			return cli.PrintJSON(cmd, page)
		}
		return awaitAddress(cmd, server)
	}
	return cmd
}

// awaitAddress reports progress until the machine serves on the tailnet. A login page that expires is followed by a new
// one.
func awaitAddress(cmd *cobra.Command, server cli.Client) error {
	news := cli.Announcer{Out: cmd.OutOrStdout()}
	for shown := ""; ; time.Sleep(250 * time.Millisecond) {
		machine, err := server.Machine(cmd.Context())
		if err != nil {
			return err
		}
		if page := machine.Tailnet.LoginURL; page == "" {
			news.Tell(machine.Tailnet)
		} else if page != shown {
			cli.Say(news.Out, "Open this page on any device to log in:\n%s", page)
			cli.PrintQR(news.Out, page)
			shown = page
		}
		if machine.Tailnet.URL != "" {
			return nil
		}
	}
}
