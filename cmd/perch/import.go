package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"perch/agents/session"
	"perch/node"
	"perch/node/classic"
	"perch/store"
)

func newImportCommand(g *globals) *cobra.Command {
	var request classic.ImportRequest
	cmd := fileCommand("import FILE", "Bring over the sessions in the sessions.db of an agent-ui-server",
		"Scrollback and resume ids come along. "+
			"The file is only read, and sessions that are here already are left alone.",
		func(cmd *cobra.Command, file string, asJSON bool) error {
			request.Path = file
			report, err := g.importSessions(cmd.Context(), request)
			if err != nil {
				return err
			} else if asJSON {
				return printJSON(cmd, report)
			}
			say(cmd.OutOrStdout(), "Sessions imported: %d. Here already: %d.", len(report.Imported), report.Present)
			if report.Deleted > 0 {
				say(cmd.OutOrStdout(), "Left out, since you deleted them here: %d. --deleted brings them back.",
					report.Deleted)
			}
			for _, warning := range report.Warnings {
				say(cmd.ErrOrStderr(), "Warning: %s", warning)
			}
			return nil
		})
	cmd.Flags().BoolVar(&request.Deleted, "deleted", false,
		"also bring back sessions that were imported before and then deleted")
	return cmd
}

func (g *globals) importSessions(
	ctx context.Context, request classic.ImportRequest,
) (report classic.ImportReport, err error) {
	if server, err := g.client(); err == nil {
		for {
			// An import that outlasts one request goes on in the next.
			if err := server.call(ctx, "POST", "/api/v1/data/import", request, &report); !errors.Is(err,
				context.DeadlineExceeded) {
				return report, err
			}
		}
	}
	claim, err := node.Claim(string(g.data))
	if err != nil {
		return report, err
	}
	defer claim.Close()
	err = g.withoutServer(ctx, func(sessions *session.Manager, db *store.Store) (err error) {
		report, err = classic.Import(ctx, sessions, db, request)
		return err
	})
	return report, err
}
