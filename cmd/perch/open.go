package main

import (
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"perch/node/access"
	"perch/node/api"
)

func newOpenCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "open [ID]", Short: "Open the app, or one session, in this machine's browser", Args: takes(0, 1),
		ValidArgsFunction: g.completeSessions(false)}
	printOnly := cmd.Flags().Bool("print", false, "only print the one-time address")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		server, err := g.client()
		if err != nil {
			return err
		}
		page := "/"
		if len(args) > 0 {
			s, err := g.session(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			page = "/app/m/local/s/" + s.ID
		}
		var link api.Link
		if err := server.call(cmd.Context(), "POST", "/api/v1/local/code", nil, &link); err != nil {
			return err
		}
		if link.URL = strings.Replace(link.URL, "/#", page+"#", 1); *asJSON {
			return printJSON(cmd, link)
		}
		say(cmd.OutOrStdout(), "%s", link.URL)
		if !*printOnly && !openBrowser(link.URL) {
			say(cmd.ErrOrStderr(), "No browser could be opened. The address works once, within %.0f minutes; from another computer, forward its port with ssh -L.",
				access.CodeLifetime.Minutes())
		}
		return nil
	}
	return cmd
}

// openBrowser does not wait, since xdg-open can last as long as the browser does. With no display it starts nothing:
// the code would only be shown to the other users of a server, in the list of processes.
func openBrowser(url string) bool {
	if runtime.GOOS == "darwin" {
		return exec.Command("open", url).Start() == nil
	}
	return os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "" && exec.Command("xdg-open", url).Start() == nil
}
