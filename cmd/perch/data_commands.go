package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/agents/session"
	"perch/agents/transcript"
	"perch/store"
)

func dataCommands(g *globals) []*cobra.Command {
	return []*cobra.Command{
		newBackupCommand(g), newBackupsCommand(g), newRestoreCommand(g), newExportCommand(g), newImportCommand(g),
	}
}

// fileCommand is a command whose one argument is a path, which run gets in full.
func fileCommand(use, short, long string, run func(cmd *cobra.Command, file string, asJSON bool) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Long: short + ".\n\n" + long, Args: oneArgument}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var file pathFlag
		if err := file.Set(args[0]); err != nil {
			return err
		}
		return run(cmd, string(file), *asJSON)
	}
	return cmd
}

func oneArgument(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("this takes one argument: %s", cmd.UseLine())
	}
	return nil
}

func (g *globals) existingDatabase(ctx context.Context) (string, error) {
	path := databasePath(string(g.data))
	if err := store.Check(ctx, path); errors.Is(err, store.ErrLost) {
		return path, fmt.Errorf("database %s: %w", path, err)
	}
	_, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s holds no database; name perch's data folder with --data", g.data)
	}
	return path, err
}

// withoutServer opens the sessions of a data folder that the caller has claimed. No agent can be started.
func (g *globals) withoutServer(ctx context.Context, use func(*session.Manager, *store.Store) error) error {
	db, err := store.Open(ctx, databasePath(string(g.data)))
	if err != nil {
		return err
	}
	sessions := session.NewManager(session.Config{Store: db, Dir: string(g.data), Drivers: func() []agents.Driver {
		return nil
	}})
	err = use(sessions, db)
	sessions.Close()
	return errors.Join(err, db.Close())
}

func newBackupCommand(g *globals) *cobra.Command {
	return fileCommand("backup FILE", "Copy all sessions, uploads and settings to one file",
		"It works while perch runs. FILE may be an earlier backup of this database, which is replaced.",
		func(cmd *cobra.Command, file string, asJSON bool) error {
			database, err := g.existingDatabase(cmd.Context())
			if err != nil {
				return err
			}
			if err := store.Backup(cmd.Context(), database, file); err != nil {
				return fmt.Errorf("no backup was made: %w", err)
			} else if err := store.EraseSecrets(cmd.Context(), file); err != nil {
				return fmt.Errorf("%s was written, but may hold keys: %w", file, err)
			} else if asJSON {
				return printJSON(cmd, map[string]string{"file": file})
			}
			say(cmd.OutOrStdout(), "Backed up to %s", file)
			return nil
		})
}

func newExportCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use: "export SESSION", Short: "Print a whole session as Markdown, or as JSON", Args: oneArgument,
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		database, err := g.existingDatabase(cmd.Context())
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
