package checkoutcmd

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"time"

	"github.com/spf13/cobra"

	"perch/agents/feature"
	"perch/agents/project"
	"perch/cmd/perch/cli"
)

func (g Commands) Clone() *cobra.Command {
	cmd := &cobra.Command{Use: "clone URL [DIR]", Short: "Clone a repository as a project, and print its folder",
		Args: cli.Takes(1, 2)}
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var here, dir, local cli.Path
		err := here.Set(".")
		if len(args) == 2 && err == nil {
			err = dir.Set(args[1])
		}
		if err != nil {
			return err
		}
		if _, missing := os.Stat(args[0]); missing == nil && local.Set(args[0]) == nil {
			args[0] = string(local)
		}
		var clone project.Clone
		request := project.NewClone{URL: args[0], Dir: g.Folder(dir), Parent: g.Folder(here)}
		if err := project.StartClone.Call(cmd.Context(), g, feature.Body[project.NewClone]{Body: request},
			&clone); err != nil {
			return err
		} else if err := g.awaitClone(cmd, &clone); err != nil {
			return err
		} else if *asJSON {
			return cli.PrintJSON(cmd, clone)
		}
		cli.Say(cmd.OutOrStdout(), "%s", clone.Dir)
		return nil
	}
	return cmd
}

// awaitClone stops the clone on Ctrl-C.
func (g Commands) awaitClone(cmd *cobra.Command, clone *project.Clone) error {
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	in, shown := project.InProject{Dir: clone.Dir}, ""
	for !clone.Done {
		select {
		case <-interrupted.Done():
			return errors.Join(errors.New("the clone was stopped"), project.StopClone.Call(cmd.Context(), g, in, nil))
		case <-time.After(250 * time.Millisecond):
		}
		if err := project.GetClone.Call(cmd.Context(), g, in, clone); err != nil {
			return err
		}
		if clone.Progress != shown && clone.Problem == nil {
			shown = clone.Progress
			cli.Say(cmd.ErrOrStderr(), "%s", shown)
		}
	}
	if clone.Problem != nil {
		return clone.Problem
	}
	return nil
}
