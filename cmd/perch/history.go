package main

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"perch/agents/history"
	"perch/node/terminal"
)

const (
	historyPath = "/api/v1/history"
	// indexWithin is how long a command waits for the index before it shows what there is.
	indexWithin = 20 * time.Second
	indexPage   = 1000
)

// indexed is a page of either list.
type indexed[T any] struct {
	Conversations, Hits []T
	Next                string
	Listing, Indexing   bool
}

// fromIndex has the index brought up to date, and reads up to limit entries, or all if that is 0.
func fromIndex[T any](
	ctx context.Context, server client, path string, query url.Values, limit int,
) (all []T, partial bool, err error) {
	all = []T{}
	query.Set("refresh", "true")
	for deadline := time.Now().Add(indexWithin); ; query.Del("refresh") {
		var page indexed[T]
		query.Set("limit", strconv.Itoa(min(indexPage, cmp.Or(max(0, limit-len(all)), indexPage))))
		if err := server.call(ctx, "GET", path+"?"+query.Encode(), nil, &page); err != nil {
			return nil, false, err
		}
		partial = page.Listing || page.Indexing
		if partial && time.Now().Before(deadline) {
			time.Sleep(25 * time.Millisecond)
			continue
		}
		all = append(append(all, page.Conversations...), page.Hits...)
		if page.Next == "" || limit > 0 && len(all) >= limit {
			return all, partial, nil
		}
		query.Set("after", page.Next)
	}
}

// listIndexed adds the flags of a list to a command, and returns what prints it.
func listIndexed[T any](
	g *globals, cmd *cobra.Command, most uint, path, none, header string, row func(T) []string,
) func(url.Values) error {
	limit := cmd.Flags().Uint("limit", most, "list at most this many; 0 lists all")
	asJSON := jsonFlag(cmd)
	return func(query url.Values) error {
		server, err := g.client()
		if err != nil {
			return err
		}
		list, partial, err := fromIndex[T](cmd.Context(), server, path, query, int(min(*limit, 1<<30)))
		if err != nil {
			return err
		} else if partial {
			say(cmd.ErrOrStderr(), "The index is still being built, so this may not be all.")
		}
		if *asJSON {
			return printJSON(cmd, list)
		} else if len(list) == 0 {
			say(cmd.ErrOrStderr(), "%s", none)
			return nil
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		say(table, "%s", header)
		for _, entry := range list {
			cells := row(entry)
			for i := range cells {
				cells[i] = terminal.Cell(cells[i], 120)
			}
			say(table, "%s", strings.Join(cells, "\t"))
		}
		return table.Flush()
	}
}

func newHistoryCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use: "history", Short: "List the conversations that were begun in a terminal, the latest first",
		Args: cobra.NoArgs,
	}
	list := listIndexed(g, cmd, 0, historyPath,
		"No conversations from a terminal. `perch ls` lists perch's own sessions.",
		"ID\tAGENT\tACTIVE\tFOLDER\tTITLE", func(c history.Conversation) []string {
			return []string{c.ID, c.Agent, shortAge(time.Since(c.Active)), fromHome(c.Dir), c.Title}
		})
	cmd.RunE = func(*cobra.Command, []string) error { return list(url.Values{}) }
	return cmd
}

func newSearchCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "search WORDS...", Short: "Search this machine's prompts and replies, the latest first"}
	list := listIndexed(g, cmd, 50, "/api/v1/search", "Nothing has all of those words.", "ID\tWHEN\tTITLE\tTEXT",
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
		return list(url.Values{"q": {strings.Join(args, " ")}})
	}
	return cmd
}
