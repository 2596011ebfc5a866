package main

import (
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"

	"perch/node/access"
)

func newOpenCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "open", Short: "Open the app in this machine's browser", Args: cobra.NoArgs}
	printOnly := cmd.Flags().Bool("print", false, "only print the one-time address")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		server, err := g.client()
		if err != nil {
			return err
		}
		var link struct {
			URL string `json:"url"`
		}
		if err := server.call(cmd.Context(), "POST", "/api/v1/local/code", nil, &link); err != nil {
			return err
		} else if *asJSON {
			return printJSON(cmd, link)
		}
		say(cmd.OutOrStdout(), "%s", link.URL)
		if !*printOnly && openBrowser(link.URL) != nil {
			say(cmd.ErrOrStderr(), "No browser could be opened. The address works once, within %.0f minutes.", access.CodeLifetime.Minutes())
		}
		return nil
	}
	return cmd
}

// openBrowser does not wait, since xdg-open can last as long as the browser does.
func openBrowser(url string) error {
	if runtime.GOOS == "darwin" {
		return exec.Command("open", url).Start()
	}
	return exec.Command("xdg-open", url).Start()
}
