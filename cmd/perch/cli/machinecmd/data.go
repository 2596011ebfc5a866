package machinecmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"perch/agents/transcript"
	"perch/cmd/perch/cli"
	"perch/store"
)

// fileCommand is a command whose one argument is a path, which run gets in full.
func fileCommand(use, short, long string, run func(cmd *cobra.Command, file string, asJSON bool) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Long: short + ".\n\n" + long, Args: cli.OneArgument}
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var file cli.Path
		if err := file.Set(args[0]); err != nil {
			return err
		}
		return run(cmd, string(file), *asJSON)
	}
	return cmd
}

func (g Commands) Backup() *cobra.Command {
	return fileCommand("backup FILE", "Copy all sessions, uploads and settings to one file",
		"It works while perch runs. FILE may be an earlier backup of this database, which is replaced.",
		func(cmd *cobra.Command, file string, asJSON bool) error {
			database, err := g.ExistingDatabase(cmd.Context())
			if err != nil {
				return err
			}
			if err := store.Backup(cmd.Context(), database, file); err != nil {
				return fmt.Errorf("no backup was made: %w", err)
			} else if err := store.EraseSecrets(cmd.Context(), file); err != nil {
				return fmt.Errorf("%s was written, but may hold keys: %w", file, err)
			} else if asJSON {
				return cli.PrintJSON(cmd, map[string]string{"file": file})
			}
			cli.Say(cmd.OutOrStdout(), "Backed up to %s", file)
			return nil
		})
}

func (g Commands) Export() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export SESSION [--bundle [FILE]]",
		Short: "Print a whole session as Markdown or JSON, or write its bundle",
		Long: "Print a whole session as Markdown or JSON, or write its bundle.\n\n" +
			"A bundle also has the agent's memory, the repository and the uncommitted files. `perch import` takes it.",
		Args: cli.Takes(1, 2),
	}
	asJSON := cli.JSONFlag(cmd)
	asBundle := cmd.Flags().Bool("bundle", false, "write a bundle, to FILE or else to standard output")
	cmd.MarkFlagsMutuallyExclusive("json", "bundle")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *asBundle {
			return g.exportBundle(cmd, args)
		} else if len(args) > 1 || g.On != "" {
			return errors.New("a file and --on go with --bundle only")
		}
		database, err := g.ExistingDatabase(cmd.Context())
		if err != nil {
			return err
		}
		db, release, err := store.OpenReadOnly(cmd.Context(), database)
		if err != nil {
			return fmt.Errorf("database %s: %w", database, err)
		}
		defer release()
		found, err := transcript.Find(cmd.Context(), db, args[0])
		if err != nil {
			return err
		} else if *asJSON {
			return found.JSON(cmd.Context(), cmd.OutOrStdout())
		}
		return found.Markdown(cmd.Context(), cmd.OutOrStdout())
	}
	return cmd
}
