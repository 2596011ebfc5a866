package main

import (
	"context"

	"github.com/spf13/cobra"

	"perch/agents/undo"
	"perch/agents/worktree"
)

func wireGit(ctx context.Context, w *wiring) error {
	changed := w.api.Topics.Changed
	// Gates run in this order, so that a turn's snapshot comes after its worktree's set-up.
	worktrees := worktree.New(worktree.Config{Store: w.store, Sessions: w.sessions, Dir: w.data, Changed: changed})
	changes, err := undo.New(ctx, undo.Config{Store: w.store, Sessions: w.sessions, Dir: w.data, Changed: changed})
	if err != nil {
		return err
	}
	worktrees.Discarded = changes.ForgetFolder
	w.api.Git.Git, w.api.Git.Undo = worktrees, changes
	w.run(changes.Run)
	return nil
}

func gitCommands(g *globals) []*cobra.Command {
	group := &cobra.Command{
		Use: "worktree", Short: "List, compare, merge or discard the sessions' worktrees", Args: cobra.NoArgs,
	}
	asJSON := jsonFlag(group)
	group.RunE = func(cmd *cobra.Command, _ []string) error { return listWorktrees(cmd, g, *asJSON) }
	group.AddCommand(newWorktreeDiffCommand(g), newMergeCommand(g), newDiscardCommand(g))
	return []*cobra.Command{group, newUndoCommand(g)}
}
