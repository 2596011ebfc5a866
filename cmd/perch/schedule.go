package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"perch/agents/schedule"
	"perch/node/api"
	"perch/node/terminal"
)

const schedulesPath = "/api/v1/schedules"

func newScheduleCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "schedule", Aliases: []string{"schedules"},
		Short: "Send a prompt later, or again and again", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	change := func(word, short, method string, body any) *cobra.Command {
		return &cobra.Command{Use: word + " ID", Short: short, Args: takes(1, 1),
			RunE: func(cmd *cobra.Command, args []string) error {
				server, found, err := g.schedules(cmd.Context(), args)
				if err != nil {
					return err
				}
				return server.call(cmd.Context(), method, schedulesPath+"/"+found[0].ID, body, nil)
			}}
	}
	cmd.AddCommand(newScheduleAddCommand(g), newScheduleEditCommand(g), newScheduleListCommand(g),
		change("rm", "Remove a schedule; work that it has started goes on", "DELETE", nil),
		change("pause", "Pause a schedule", "PATCH", api.ScheduleChanges{Paused: true}),
		change("resume", "Resume a schedule", "PATCH", api.ScheduleChanges{}))
	return cmd
}

// schedules is all of them, or the one whose id begins with the argument.
func (g *globals) schedules(ctx context.Context, args []string) (server client, found []schedule.Schedule, err error) {
	if server, err = g.client(); err != nil {
		return server, nil, err
	}
	var list api.ScheduleList
	if err := server.call(ctx, "GET", schedulesPath, nil, &list); err != nil || len(args) == 0 {
		return server, list.Schedules, err
	}
	prefix := strings.ToLower(strings.TrimSpace(args[0]))
	found = slices.DeleteFunc(list.Schedules, func(s schedule.Schedule) bool {
		return prefix == "" || !strings.HasPrefix(s.ID, prefix)
	})
	if len(found) == 0 {
		err = fmt.Errorf("no schedule's id begins with %.40q; `perch schedule ls` lists the ids", args[0])
	} else if len(found) > 1 {
		err = fmt.Errorf("%d ids begin with %q; type more of it", len(found), prefix)
	}
	return server, found, err
}

func newScheduleListCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use: "ls [ID]", Aliases: []string{"list"}, Short: "List schedules, or the runs of one", Args: takes(0, 1),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		_, found, err := g.schedules(cmd.Context(), args)
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(cmd, found)
		case len(found) == 0:
			say(cmd.ErrOrStderr(), "No schedules. `perch schedule add` makes one.")
		case len(args) == 1:
			say(table, "DUE\tOUTCOME\tSESSION\tDETAIL")
			for _, run := range found[0].Runs {
				say(table, "%s\t%s\t%s\t%s", localMoment(run.Due), run.Outcome, runSession(run),
					terminal.Cell(run.Detail, 200))
			}
		default:
			say(table, "ID\tWHEN\tNEXT\tLAST RUN\tSESSION\tPROMPT")
			for _, s := range found {
				last := append(s.Runs, schedule.ScheduleRun{Outcome: "-"})[0]
				say(table, "%s\t%s\t%s\t%s\t%s\t%s", terminal.ShortID(s.ID), triggerOf(s), nextRun(s), last.Outcome,
					runSession(last), terminal.Cell(s.Prompt, 60))
			}
		}
		return table.Flush()
	}
	return cmd
}

func localMoment(at time.Time) string { return at.Local().Format("2006-01-02 15:04:05 MST") }

func runSession(run schedule.ScheduleRun) string { return cmp.Or(terminal.ShortID(run.Session), "-") }

func nextRun(s schedule.Schedule) string {
	if s.State == schedule.Active {
		return localMoment(s.Next)
	}
	return string(s.State)
}

func triggerOf(s schedule.Schedule) string {
	switch {
	case s.Cron != "":
		return s.Cron + " " + s.Zone
	case s.Reset == nil:
		return "once"
	case s.Reset.Repeat:
		return "each reset"
	}
	return "next reset"
}
