package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"perch/node/share"
	"perch/ui"
)

func wireShares(ctx context.Context, w *wiring) error {
	data, err := filepath.Abs(w.data)
	if err != nil {
		return err
	}
	service, err := share.New(ctx, share.Config{
		Store: w.store, Sessions: w.sessions, Origin: w.node.Tailnet.FunnelOrigin, Listen: w.node.Tailnet.ListenFunnel,
		Page: ui.GuestHandler(), Home: os.Getenv("HOME"), Data: data,
		Accounts: w.api.Accounts.Service.Folders,
		Programs: w.api.Previews.Previews.RunningIn,
		Changed:  func() { w.api.Topics.Changed("shares") },
	})
	if err != nil {
		return err
	}
	w.api.Shares.Shares = service
	w.api.Previews.Previews.BlockWhile(service.GuestEdits)
	w.sessions.AddGate(service.Gate())
	w.run(service.Run)
	return nil
}

func sharesCommands(g *globals) []*cobra.Command {
	cmd := &cobra.Command{Use: "share ID", Short: "Print a public link that watches a session, or revoke it",
		Args:              takes(1, 1),
		ValidArgsFunction: g.completeSessions(false)}
	var request share.NewShare
	revoke := cmd.Flags().Bool("revoke", false, "end the session's link, and cut its guests off")
	lasts := cmd.Flags().Duration("for", 24*time.Hour, "how long the link lasts, up to 720h")
	cmd.Flags().BoolVar(&request.FromNow, "from-now", false, "hide what has happened so far")
	cmd.Flags().BoolVar(&request.Details, "details", false, "show tool input and output, and thinking")
	cmd.Flags().BoolVar(&request.Replace, "replace", false, "revoke the session's present link, if it has one")
	for _, other := range []string{"for", "from-now", "details", "replace"} {
		cmd.MarkFlagsMutuallyExclusive("revoke", other)
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *lasts < time.Second || *lasts > 720*time.Hour {
			return errors.New("--for must be from 1s to 720h")
		}
		s, err := g.session(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		if *revoke {
			return revokeShare(cmd, s, *asJSON)
		}
		var made share.Share
		request.Seconds = int64(lasts.Seconds())
		if err := s.server.call(cmd.Context(), "POST", s.path("/share"), request, &made); err != nil {
			return err
		} else if *asJSON {
			return printJSON(cmd, made)
		}
		say(cmd.OutOrStdout(), "%s", made.URL)
		say(cmd.ErrOrStderr(), "Anyone with this link can watch until %s. It is shown only now.",
			made.Expires.Local().Format("2 Jan 15:04"))
		return nil
	}
	return []*cobra.Command{cmd}
}

func revokeShare(cmd *cobra.Command, s remoteSession, asJSON bool) error {
	if err := s.server.call(cmd.Context(), "DELETE", s.path("/share"), nil, nil); err != nil {
		return err
	} else if asJSON {
		return printJSON(cmd, map[string]bool{"revoked": true})
	}
	say(cmd.OutOrStdout(), "This session has no link now.")
	return nil
}
