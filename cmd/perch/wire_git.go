package main

import (
	"context"

	"github.com/spf13/cobra"

	"perch/agents/worktree"
)

func wireGit(ctx context.Context, w *wiring) error {
	service, err := worktree.New(ctx, worktree.Config{Store: w.store, Sessions: w.sessions, Dir: w.data, Changed: w.api.Topics.Changed})
	if err != nil {
		return err
	}
	w.api.Git.Git = service
	w.run(service.Run)
	return nil
}

func gitCommands(g *globals) []*cobra.Command {
	group := &cobra.Command{Use: "worktree", Short: "List, compare, merge or discard the sessions' worktrees", Args: cobra.NoArgs}
	asJSON := jsonFlag(group)
	group.RunE = func(cmd *cobra.Command, _ []string) error { return listWorktrees(cmd, g, *asJSON) }
	group.AddCommand(newWorktreeDiffCommand(g), newMergeCommand(g), newDiscardCommand(g))
	return []*cobra.Command{group, newUndoCommand(g)}
}
