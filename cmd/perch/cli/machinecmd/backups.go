package machinecmd

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"perch/cmd/perch/cli"
	"perch/node/backups"
	"perch/store"
)

func (g Commands) Backups() *cobra.Command {
	root := &cobra.Command{Use: "backups", Short: "List the backups that perch keeps by itself", Args: cli.Takes(0, 0)}
	asJSON := root.PersistentFlags().Bool("json", false, "print JSON")
	// The list is read from the folder, since it is needed most when perch does not start.
	list := func(cmd *cobra.Command, _ []string) error {
		backups, err := store.Backups(g.Database())
		if err != nil {
			return err
		} else if *asJSON {
			return cli.PrintJSON(cmd, map[string]any{"backups": backups})
		} else if len(backups) == 0 {
			cli.Say(cmd.OutOrStdout(),
				"There is none yet. A running perch makes one each day, or at once with `perch backups now`.")
		}
		for _, b := range backups {
			cli.Say(cmd.OutOrStdout(), "%s  %8.1f MiB  %s", b.At.Local().Format("2006-01-02 15:04"),
				float64(b.Bytes)/(1<<20), b.File)
		}
		return nil
	}
	root.RunE = list

	now := &cobra.Command{Use: "now", Short: "Make a daily backup now", Args: cli.Takes(0, 0)}
	now.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := backups.MakeBackup.Call(cmd.Context(), g, struct{}{}, nil); err != nil {
			return err
		}
		return list(cmd, nil)
	}

	remove := &cobra.Command{Use: "rm NAME", Short: "Delete one of them", Args: cli.Takes(1, 1)}
	remove.RunE = func(cmd *cobra.Command, args []string) error {
		if err := g.removeBackup(cmd, args[0]); err != nil {
			return err
		}
		return list(cmd, nil)
	}
	root.AddCommand(now, remove)
	return root
}

// removeBackup takes a backup's name, or its path as it is listed.
func (g Commands) removeBackup(cmd *cobra.Command, name string) error {
	if filepath.Dir(name) == filepath.Join(string(g.Data), "backups") {
		name = filepath.Base(name)
	}
	if server, err := g.Client(); err == nil {
		return backups.RemoveBackup.Call(cmd.Context(), server, backups.RemoveBackupRequest{Name: name}, nil)
	}
	err := store.RemoveBackup(g.Database(), name)
	if errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("there is no backup %q; `perch backups` lists them", name)
	}
	return err
}
