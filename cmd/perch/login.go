package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"perch/node/access"
	"perch/node/api"
)

func newLoginCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "login", Short: "Log the running perch in to your tailnet", Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "print the login page's address as JSON, and do not wait")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		server, err := g.client()
		if err != nil {
			return err
		}
		var page api.Link
		err = server.call(cmd.Context(), "POST", "/api/v1/machine/login", nil, &page)
		if refusal, ok := errors.AsType[*access.Refusal](err); err != nil &&
			(!ok || refusal.Code != "already_logged_in") {
			return err
		} else if *asJSON {
			return printJSON(cmd, page)
		}
		return awaitAddress(cmd, server)
	}
	return cmd
}

// awaitAddress reports progress until the machine serves on the tailnet. A login page that expires is followed by a new
// one.
func awaitAddress(cmd *cobra.Command, server client) error {
	news := announcer{out: cmd.OutOrStdout()}
	for shown := ""; ; time.Sleep(250 * time.Millisecond) {
		machine, err := server.machine(cmd.Context())
		if err != nil {
			return err
		}
		if page := machine.Tailnet.LoginURL; page == "" {
			news.tell(machine.Tailnet)
		} else if page != shown {
			say(news.out, "Open this page on any device to log in:\n%s", page)
			printQR(news.out, page)
			shown = page
		}
		if machine.Tailnet.URL != "" {
			return nil
		}
	}
}
