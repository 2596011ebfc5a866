package sessioncmd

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
	"perch/cmd/perch/cli"
	"perch/node/terminal"
)

func (g Commands) Schedule() *cobra.Command {
	cmd := &cobra.Command{Use: "schedule", Aliases: []string{"schedules"},
		Short: "Send a prompt later, or again and again", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	change := func(word, short string, paused *bool) *cobra.Command {
		return &cobra.Command{Use: word + " ID", Short: short, Args: cli.Takes(1, 1),
			RunE: func(cmd *cobra.Command, args []string) error {
				server, found, err := g.schedules(cmd.Context(), args)
				if err != nil {
					return err
				}
				var request schedule.ChangeScheduleRequest
				request.ID = found[0].ID
				if paused == nil {
					return schedule.RemoveSchedule.Call(cmd.Context(), server, request.InSchedule, nil)
				}
				request.Body.Paused = *paused
				return schedule.ChangeSchedule.Call(cmd.Context(), server, request, nil)
			}}
	}
	cmd.AddCommand(newScheduleAddCommand(g), newScheduleEditCommand(g), newScheduleListCommand(g),
		change("rm", "Remove a schedule; work that it has started goes on", nil),
		change("pause", "Pause a schedule", new(true)),
		change("resume", "Resume a schedule", new(false)))
	return cmd
}

// schedules is all of them, or the one whose id begins with the argument.
func (g Commands) schedules(
	ctx context.Context, args []string,
) (server cli.Client, found []schedule.Schedule, err error) {
	if server, err = g.Client(); err != nil {
		return server, nil, err
	}
	var list schedule.ScheduleList
	if err := schedule.ListSchedules.Call(ctx, server, struct{}{}, &list); err != nil || len(args) == 0 {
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

func newScheduleListCommand(g Commands) *cobra.Command {
	cmd := &cobra.Command{
		Use: "ls [ID]", Aliases: []string{"list"}, Short: "List schedules, or the runs of one", Args: cli.Takes(0, 1),
	}
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		_, found, err := g.schedules(cmd.Context(), args)
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return cli.PrintJSON(cmd, found)
		case len(found) == 0:
			cli.Say(cmd.ErrOrStderr(), "No schedules. `perch schedule add` makes one.")
		case len(args) == 1:
			cli.Say(table, "DUE\tOUTCOME\tSESSION\tDETAIL")
			for _, run := range found[0].Runs {
				cli.Say(table, "%s\t%s\t%s\t%s", localMoment(run.Due), run.Outcome, runSession(run),
					terminal.Cell(run.Detail, 200))
			}
		default:
			cli.Say(table, "ID\tWHEN\tNEXT\tLAST RUN\tSESSION\tPROMPT")
			for _, s := range found {
				last := append(s.Runs, schedule.ScheduleRun{Outcome: "-"})[0]
				cli.Say(table, "%s\t%s\t%s\t%s\t%s\t%s", terminal.ShortID(s.ID), triggerOf(s), nextRun(s), last.Outcome,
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
	if s.State == schedule.Broken {
		return "broken: no " + s.Lacks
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
