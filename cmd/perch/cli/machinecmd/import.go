package machinecmd

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"perch/agents/feature"
	"perch/agents/session"
	"perch/agents/travel"
	"perch/cmd/perch/cli"
	"perch/node"
	"perch/node/classic"
	"perch/store"
)

func (g Commands) Import() *cobra.Command {
	var request classic.ImportRequest
	var dir cli.Path
	cmd := fileCommand("import FILE", "Bring in a bundle, or the sessions in the sessions.db of an agent-ui-server",
		"A bundle needs the server to run. From an agent-ui-server, scrollback and resume ids come along. "+
			"The file is only read, and sessions that are here already are left alone.",
		func(cmd *cobra.Command, file string, asJSON bool) error {
			if isBundle, isText := kindOf(file); isBundle {
				return g.importBundle(cmd, travel.BundleFile{Path: file, Dir: string(dir)}, asJSON)
			} else if isText {
				return errors.New(
					"this export is for reading; make one that can be imported with `perch export --bundle`")
			}
			request.Path = file
			report, err := g.importSessions(cmd.Context(), request)
			if err != nil {
				return err
			} else if asJSON {
				return cli.PrintJSON(cmd, report)
			}
			cli.Say(cmd.OutOrStdout(), "Sessions imported: %d. Here already: %d.", len(report.Imported), report.Present)
			if report.Deleted > 0 {
				cli.Say(cmd.OutOrStdout(), "Left out, since you deleted them here: %d. --deleted brings them back.",
					report.Deleted)
			}
			for _, warning := range report.Warnings {
				cli.Say(cmd.ErrOrStderr(), "Warning: %s", warning)
			}
			return nil
		})
	cmd.Flags().Var(&dir, "dir", "for a bundle: this machine's copy of its repository; looked for if left out")
	cmd.Flags().BoolVar(&request.Deleted, "deleted", false,
		"also bring back sessions that were imported before and then deleted")
	return cmd
}

func (g Commands) importSessions(
	ctx context.Context, request classic.ImportRequest,
) (report classic.ImportReport, err error) {
	if server, err := g.Client(); err == nil {
		for {
			// An import that outlasts one request goes on in the next.
			if err := classic.ImportSessions.Call(ctx, server, feature.Body[classic.ImportRequest]{Body: request},
				&report); !errors.Is(err, context.DeadlineExceeded) {
				return report, err
			}
		}
	}
	claim, err := node.Claim(string(g.Data))
	if err != nil {
		return report, err
	}
	defer claim.Close()
	err = g.WithoutServer(ctx, func(sessions *session.Manager, db *store.Store) (err error) {
		report, err = classic.Import(ctx, sessions, db, request)
		return err
	})
	return report, err
}
