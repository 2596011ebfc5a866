package checkoutcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/agents/worktree"
	"perch/cmd/perch/cli"
	"perch/node/terminal"
)

func (g Commands) Worktree() *cobra.Command {
	group := &cobra.Command{
		Use: "worktree", Short: "List, compare, merge or discard the sessions' worktrees", Args: cobra.NoArgs,
	}
	asJSON := cli.JSONFlag(group)
	group.RunE = func(cmd *cobra.Command, _ []string) error { return listWorktrees(cmd, g, *asJSON) }
	group.AddCommand(newWorktreeDiffCommand(g), newMergeCommand(g), newDiscardCommand(g))
	return group
}

func (g Commands) worktrees(ctx context.Context) (cli.Client, []worktree.Worktree, error) {
	var list worktree.WorktreeList
	server, err := g.Client()
	if err == nil {
		err = worktree.ListWorktrees.Call(ctx, server, struct{}{}, &list)
	}
	return server, list.Worktrees, err
}

func listWorktrees(cmd *cobra.Command, g Commands, asJSON bool) error {
	_, all, err := g.worktrees(cmd.Context())
	if err != nil {
		return err
	} else if asJSON {
		return cli.PrintJSON(cmd, all)
	} else if len(all) == 0 {
		cli.Say(cmd.ErrOrStderr(), "No worktrees. `perch new DIR --worktree` makes one.")
		return nil
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	cli.Say(table, "ID\tBRANCH\tBASE\tFOLDER")
	for _, w := range all {
		place := terminal.Cell(cli.FromHome(w.Path), 200)
		if w.Stray {
			place += " (not in the database)"
		}
		cli.Say(table, "%s\t%s\t%s\t%s", terminal.ShortID(w.ID), terminal.Cell(w.Branch, 60),
			terminal.Cell(w.Base, 60), place)
	}
	return table.Flush()
}

// onReview makes a command about the worktree that its argument names, by its branch or the start of its id.
func onReview(g Commands, cmd *cobra.Command, run func(cli.Client, worktree.Review) error) *cobra.Command {
	cmd.Args = cli.Takes(1, 1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		server, all, err := g.worktrees(cmd.Context())
		if err != nil {
			return err
		}
		typed := strings.TrimSpace(args[0])
		all = slices.DeleteFunc(all, func(w worktree.Worktree) bool {
			return typed == "" || w.Branch != typed && !strings.HasPrefix(w.ID, strings.ToLower(typed))
		})
		if len(all) != 1 {
			return fmt.Errorf("%q names %d worktrees; `perch worktree` lists their ids", typed, len(all))
		}
		var review worktree.Review
		if err := worktree.ReviewWorktree.Call(cmd.Context(), server, worktree.InWorktree{ID: all[0].ID},
			&review); err != nil {
			return err
		}
		return run(server, review)
	}
	return cmd
}

func newWorktreeDiffCommand(g Commands) *cobra.Command {
	cmd := &cobra.Command{Use: "diff ID", Short: "Show how a worktree differs from its base"}
	asJSON := cli.JSONFlag(cmd)
	return onReview(g, cmd, func(_ cli.Client, review worktree.Review) error {
		if *asJSON {
			return cli.PrintJSON(cmd, review)
		}
		sayDiffs(cmd.OutOrStdout(), review.Path, review.Diffs, true)
		return nil
	})
}

func newMergeCommand(g Commands) *cobra.Command {
	cmd := &cobra.Command{Use: "merge ID", Short: "Commit a worktree's work and merge it into its base"}
	message := cmd.Flags().StringP("message", "m", "", "the commit's `text`; the session's title if left out")
	return onReview(g, cmd, func(server cli.Client, review worktree.Review) error {
		var request worktree.MergeWorktreeRequest
		request.ID, request.Body.Version, request.Body.Message = review.ID, review.Version, *message
		if err := worktree.MergeWorktree.Call(cmd.Context(), server, request, nil); err != nil {
			return err
		}
		cli.Say(cmd.OutOrStdout(), "Merged %s into %s.", review.Branch, review.Base)
		return nil
	})
}

func newDiscardCommand(g Commands) *cobra.Command {
	cmd := &cobra.Command{Use: "discard ID", Short: "Remove a worktree and its branch"}
	yes := cmd.Flags().Bool("yes", false, "remove it even if work is lost")
	return onReview(g, cmd, func(server cli.Client, review worktree.Review) error {
		out := cmd.OutOrStdout()
		sayDiffs(out, review.Path, review.Diffs, false)
		for _, subject := range review.Commits {
			cli.Say(out, "commit  %s", terminal.Cell(subject, 200))
		}
		for _, name := range review.Ignored {
			cli.Say(out, "ignored %s", terminal.Cell(name, 400))
		}
		for _, name := range review.Nested {
			cli.Say(out, "nested  %s, with any work in it that is not pushed", terminal.Cell(name, 400))
		}
		if !*yes && len(review.Diffs)+len(review.Commits)+len(review.Ignored)+len(review.Nested) > 0 {
			return errors.New("this would be lost; add --yes to discard it")
		}
		var request worktree.DiscardWorktreeRequest
		request.ID, request.Body.Version = review.ID, review.Version
		if err := worktree.DiscardWorktree.Call(cmd.Context(), server, request, nil); err != nil {
			return err
		}
		cli.Say(out, "Discarded %s.", terminal.Cell(cmp.Or(review.Branch, review.Path), 400))
		return nil
	})
}

func sayDiffs(out io.Writer, root string, diffs []agents.Diff, patches bool) {
	for _, diff := range diffs {
		cli.Say(out, "%-7s %s +%d -%d", diff.Change, terminal.Cell(strings.TrimPrefix(diff.Path, root+"/"), 400),
			diff.Added, diff.Removed)
		if patches {
			cli.Say(out, "%s", diff.Patch.Text)
		}
	}
}
