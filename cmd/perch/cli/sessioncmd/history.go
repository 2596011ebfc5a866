package sessioncmd

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"perch/agents/feature"
	"perch/agents/history"
	"perch/cmd/perch/cli"
	"perch/node/terminal"
)

const (
	// indexWithin is how long a command waits for the index before it shows what there is.
	indexWithin = 20 * time.Second
	indexPage   = 1000
)

// indexed is a page of either list.
type indexed[T any] struct {
	entries []T
	next    string
	partial bool
}

type pager[T any] func(history.FromIndex) (indexed[T], error)

func conversations(ctx context.Context, server feature.Client) pager[history.Conversation] {
	return func(from history.FromIndex) (indexed[history.Conversation], error) {
		var page history.Recent
		err := history.ListHistory.Call(ctx, server, from, &page)
		return indexed[history.Conversation]{page.Conversations, page.Next, page.Listing}, err
	}
}

func hits(ctx context.Context, server feature.Client, words string) pager[history.Hit] {
	return func(from history.FromIndex) (indexed[history.Hit], error) {
		var page history.Hits
		err := history.Search.Call(ctx, server, history.SearchRequest{FromIndex: from, Query: words}, &page)
		return indexed[history.Hit]{page.Hits, page.Next, page.Indexing}, err
	}
}

// fromIndex has the index brought up to date, and reads up to limit entries, or all if that is 0.
func fromIndex[T any](read pager[T], limit int) (all []T, partial bool, err error) {
	all = []T{}
	from := history.FromIndex{Refresh: true}
	for deadline := time.Now().Add(indexWithin); ; from.Refresh = false {
		from.Limit = min(indexPage, cmp.Or(max(0, limit-len(all)), indexPage))
		page, err := read(from)
		if err != nil {
			return nil, false, err
		}
		partial = page.partial
		if partial && time.Now().Before(deadline) {
			time.Sleep(25 * time.Millisecond)
			continue
		}
		all = append(all, page.entries...)
		if page.next == "" || limit > 0 && len(all) >= limit {
			return all, partial, nil
		}
		from.After = page.next
	}
}

// listIndexed adds the flags of a list to a command, and returns what prints it.
func listIndexed[T any](cmd *cobra.Command, most uint, none, header string, row func(T) []string) func(pager[T]) error {
	limit := cmd.Flags().Uint("limit", most, "list at most this many; 0 lists all")
	asJSON := cli.JSONFlag(cmd)
	return func(read pager[T]) error {
		list, partial, err := fromIndex(read, int(min(*limit, 1<<30)))
		if err != nil {
			return err
		} else if partial {
			cli.Say(cmd.ErrOrStderr(), "The index is still being built, so this may not be all.")
		}
		if *asJSON {
			return cli.PrintJSON(cmd, list)
		} else if len(list) == 0 {
			cli.Say(cmd.ErrOrStderr(), "%s", none)
			return nil
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		cli.Say(table, "%s", header)
		for _, entry := range list {
			cells := row(entry)
			for i := range cells {
				cells[i] = terminal.Cell(cells[i], 120)
			}
			cli.Say(table, "%s", strings.Join(cells, "\t"))
		}
		return table.Flush()
	}
}

func (g Commands) History() *cobra.Command {
	cmd := &cobra.Command{
		Use: "history", Short: "List the conversations that were begun in a terminal, the latest first",
		Args: cobra.NoArgs,
	}
	list := listIndexed(cmd, 0, "No conversations from a terminal. `perch ls` lists perch's own sessions.",
		"ID\tAGENT\tACTIVE\tFOLDER\tTITLE", func(c history.Conversation) []string {
			return []string{c.ID, c.Agent, shortAge(time.Since(c.Active)), cli.FromHome(c.Dir), c.Title}
		})
	cmd.RunE = func(*cobra.Command, []string) error { return list(conversations(cmd.Context(), g)) }
	return cmd
}

func (g Commands) Search() *cobra.Command {
	cmd := &cobra.Command{Use: "search WORDS...", Short: "Search this machine's prompts and replies, the latest first"}
	list := listIndexed(cmd, 50, "Nothing has all of those words.", "ID\tWHEN\tTITLE\tTEXT",
		func(h history.Hit) []string {
			return []string{
				cmp.Or(h.Conversation, terminal.ShortID(h.Session)), shortAge(time.Since(h.At)),
				terminal.Cell(h.Title, 30), h.Before + h.Match + h.After,
			}
		})
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("say what to look for: perch search WORDS")
		}
		return list(hits(cmd.Context(), g, strings.Join(args, " ")))
	}
	return cmd
}
