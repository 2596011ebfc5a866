package main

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
	"perch/node/api"
	"perch/node/terminal"
)

const worktreesPath = "/api/v1/worktrees"

func (g *globals) worktrees(ctx context.Context) (client, []worktree.Worktree, error) {
	var list api.WorktreeList
	server, err := g.client()
	if err == nil {
		err = server.call(ctx, "GET", worktreesPath, nil, &list)
	}
	return server, list.Worktrees, err
}

func listWorktrees(cmd *cobra.Command, g *globals, asJSON bool) error {
	_, all, err := g.worktrees(cmd.Context())
	if err != nil {
		return err
	} else if asJSON {
		return printJSON(cmd, all)
	} else if len(all) == 0 {
		say(cmd.ErrOrStderr(), "No worktrees. `perch new DIR --worktree` makes one.")
		return nil
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	say(table, "ID\tBRANCH\tBASE\tFOLDER")
	for _, w := range all {
		place := terminal.Cell(fromHome(w.Path), 200)
		if w.Stray {
			place += " (not in the database)"
		}
		say(table, "%s\t%s\t%s\t%s", terminal.ShortID(w.ID), terminal.Cell(w.Branch, 60),
			terminal.Cell(w.Base, 60), place)
	}
	return table.Flush()
}

// onReview makes a command about the worktree that its argument names, by its branch or the start of its id.
func onReview(g *globals, cmd *cobra.Command, run func(client, worktree.Review) error) *cobra.Command {
	cmd.Args = takes(1, 1)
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
		if err := server.call(cmd.Context(), "GET", worktreesPath+"/"+all[0].ID, nil, &review); err != nil {
			return err
		}
		return run(server, review)
	}
	return cmd
}

func newWorktreeDiffCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "diff ID", Short: "Show how a worktree differs from its base"}
	asJSON := jsonFlag(cmd)
	return onReview(g, cmd, func(_ client, review worktree.Review) error {
		if *asJSON {
			return printJSON(cmd, review)
		}
		sayDiffs(cmd.OutOrStdout(), review.Path, review.Diffs, true)
		return nil
	})
}

func newMergeCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "merge ID", Short: "Commit a worktree's work and merge it into its base"}
	message := cmd.Flags().StringP("message", "m", "", "the commit's `text`; the session's title if left out")
	return onReview(g, cmd, func(server client, review worktree.Review) error {
		request := api.MergeRequest{Reviewed: api.Reviewed{Version: review.Version}, Message: *message}
		if err := server.call(cmd.Context(), "POST", worktreesPath+"/"+review.ID+"/merge", request, nil); err != nil {
			return err
		}
		say(cmd.OutOrStdout(), "Merged %s into %s.", review.Branch, review.Base)
		return nil
	})
}

func newDiscardCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "discard ID", Short: "Remove a worktree and its branch"}
	yes := cmd.Flags().Bool("yes", false, "remove it even if work is lost")
	return onReview(g, cmd, func(server client, review worktree.Review) error {
		out := cmd.OutOrStdout()
		sayDiffs(out, review.Path, review.Diffs, false)
		for _, subject := range review.Commits {
			say(out, "commit  %s", terminal.Cell(subject, 200))
		}
		for _, name := range review.Ignored {
			say(out, "ignored %s", terminal.Cell(name, 400))
		}
		for _, name := range review.Nested {
			say(out, "nested  %s, with any work in it that is not pushed", terminal.Cell(name, 400))
		}
		if !*yes && len(review.Diffs)+len(review.Commits)+len(review.Ignored)+len(review.Nested) > 0 {
			return errors.New("this would be lost; add --yes to discard it")
		}
		if err := server.call(cmd.Context(), "POST", worktreesPath+"/"+review.ID+"/discard",
			api.Reviewed{Version: review.Version}, nil); err != nil {
			return err
		}
		say(out, "Discarded %s.", terminal.Cell(cmp.Or(review.Branch, review.Path), 400))
		return nil
	})
}

func sayDiffs(out io.Writer, root string, diffs []agents.Diff, patches bool) {
	for _, diff := range diffs {
		say(out, "%-7s %s +%d -%d", diff.Change, terminal.Cell(strings.TrimPrefix(diff.Path, root+"/"), 400),
			diff.Added, diff.Removed)
		if patches {
			say(out, "%s", diff.Patch.Text)
		}
	}
}
