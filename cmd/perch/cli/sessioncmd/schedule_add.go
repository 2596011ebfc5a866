package sessioncmd

import (
	"errors"
	"math"

	"github.com/spf13/cobra"

	"perch/agents/schedule"
	"perch/cmd/perch/cli"
)

func newScheduleAddCommand(g Commands) *cobra.Command {
	cmd := &cobra.Command{Use: "add PROMPT...", Short: "Schedule a prompt, and print the schedule's id",
		Long: "Schedule a prompt, and print the schedule's id. With any of a loop's limits, it runs as a loop.",
		Example: "  perch schedule add --in 2h --dir . Update the changelog\n" +
			"  perch schedule add --cron '0 3 * * mon-fri' --dir ~/shop --max-turns 5 Fix one flaky test\n" +
			"  perch schedule add --on-reset --offset 2m --session $id Carry on"}
	flags, asJSON := newScheduleFlags(cmd, g), cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request, err := flags.over(cmd, g, schedule.NewSchedule{})
		if err != nil {
			return err
		} else if request.Prompt, err = cli.PromptText(cmd, args); err != nil {
			return err
		}
		server, err := g.Client()
		if err != nil {
			return err
		}
		var added schedule.Schedule
		if err := schedule.AddSchedule.Call(cmd.Context(), cli.Patient{Server: server},
			schedule.AddScheduleRequest{Body: request}, &added); err != nil {
			return err
		}
		return printSchedule(cmd, added, *asJSON)
	}
	return cmd
}

func newScheduleEditCommand(g Commands) *cobra.Command {
	cmd := &cobra.Command{Use: "edit ID [PROMPT...]", Short: "Change a schedule; what is left out stays",
		Args:    cli.Takes(1, math.MaxInt),
		Example: "  perch schedule edit $id --cron '0 4 * * *' --max-turns 8"}
	flags, asJSON := newScheduleFlags(cmd, g), cli.JSONFlag(cmd)
	noLoop := cmd.Flags().Bool("no-loop", false, "send the prompt once in each run")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *noLoop && flags.limits.given() {
			return errors.New("--no-loop takes none of a loop's limits")
		}
		server, found, err := g.schedules(cmd.Context(), args[:1])
		if err != nil {
			return err
		}
		request, err := flags.over(cmd, g, found[0].NewSchedule)
		if err == nil && len(args) > 1 {
			request.Prompt, err = cli.PromptText(cmd, args[1:])
		}
		if err != nil {
			return err
		} else if *noLoop {
			request.Loop = nil
		}
		var edited schedule.Schedule
		edit := schedule.EditScheduleRequest{InSchedule: schedule.InSchedule{ID: found[0].ID}, Body: request}
		if err := schedule.EditSchedule.Call(cmd.Context(), server, edit, &edited); err != nil {
			return err
		}
		return printSchedule(cmd, edited, *asJSON)
	}
	return cmd
}

func printSchedule(cmd *cobra.Command, s schedule.Schedule, asJSON bool) error {
	if asJSON {
		return cli.PrintJSON(cmd, s)
	}
	cli.Say(cmd.OutOrStdout(), "%s", s.ID)
	if cli.IsTerminal(cmd.ErrOrStderr()) {
		cli.Say(cmd.ErrOrStderr(), "Next: %s. %s", nextRun(s), s.Detail)
	}
	return nil
}
