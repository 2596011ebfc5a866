package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"perch/agents/schedule"
)

func newScheduleAddCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "add PROMPT...", Short: "Schedule a prompt, and print the schedule's id",
		Long: "Schedule a prompt, and print the schedule's id. With any of a loop's limits, it runs as a loop.",
		Example: "  perch schedule add --in 2h --dir . Update the changelog\n" +
			"  perch schedule add --cron '0 3 * * mon-fri' --dir ~/shop --max-turns 5 Fix one flaky test\n" +
			"  perch schedule add --on-reset --offset 2m --session $id Carry on"}
	var request schedule.NewSchedule
	var reset schedule.ResetTrigger
	var in, offset, window, grace span
	var dir pathFlag
	flags := cmd.Flags()
	flags.Var(&in, "in", "run once, after this long")
	at := flags.String("at", "", "run once, at a `time` such as 02:30 or '2030-01-31 02:30'")
	flags.StringVar(&request.Cron, "cron", "", "repeat by a cron `line`, or by @hourly, @daily, @weekly or @monthly")
	flags.StringVar(&request.Zone, "zone", "", "the time `zone` of --at and --cron, such as Europe/Berlin; this machine's if left out")
	onReset := flags.Bool("on-reset", false, "run when the account's quota resets")
	flags.Var(&offset, "offset", "with --on-reset: how long after the reset")
	flags.Var(&window, "window", "with --on-reset: the window, such as 5h or 7d; the spent one or the next if left out")
	flags.BoolVar(&reset.Repeat, "repeat", false, "with --on-reset: also at each later reset")
	flags.Var(&grace, "grace", "how late a run may still start (default 1h)")
	flags.Var(&dir, "dir", "give each run a new session in this folder")
	flags.StringVar(&request.Session, "session", "", "send each run to the session with this `id`")
	flags.StringVar(&request.Agent, "agent", "", "the agent's `name`, such as claude-code (the default), opencode or codex")
	flags.StringVar(&request.Account, "account", "", "the `name` of one of the agent's accounts")
	flags.StringVar(&request.Model, "model", "", "the `model`")
	mode := flags.String("mode", "", "the `mode`; accept_edits for a new session if left out")
	limits := newLoopFlags(cmd)
	asJSON := jsonFlag(cmd)
	_ = cmd.RegisterFlagCompletionFunc("agent", g.completeAgents)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		triggers := 0
		for _, given := range []bool{flags.Changed("in"), flags.Changed("at"), flags.Changed("cron"), *onReset} {
			if given {
				triggers++
			}
		}
		zone, err := schedule.Zone(request.Zone)
		switch {
		case err != nil:
			return err
		case triggers != 1:
			return errors.New("say when, with one of --in, --at, --cron and --on-reset")
		case (dir == "") == (request.Session == ""):
			return errors.New("say where, with one of --dir and --session")
		case !*onReset && (offset > 0 || window > 0 || reset.Repeat):
			return errors.New("--offset, --window and --repeat go with --on-reset")
		}
		if request.Prompt, err = promptText(cmd, args); err != nil {
			return err
		}
		request.Dir, request.Mode, request.Zone, request.GraceSeconds = string(dir), typedMode(*mode), zone.String(), grace.seconds()
		switch {
		case *onReset:
			reset.OffsetSeconds, reset.WindowMinutes, request.Reset = offset.seconds(), window.seconds()/60, &reset
		case flags.Changed("in"):
			request.At = time.Now().Add(time.Duration(in))
		case flags.Changed("at"):
			if request.At, err = parseMoment(*at, time.Now().In(zone)); err != nil {
				return fmt.Errorf("--at: %w", err)
			}
		}
		if limits.given() {
			read, err := limits.read()
			if request.Loop = &read; err != nil {
				return err
			}
		}
		return addSchedule(cmd, g, request, *asJSON)
	}
	return cmd
}

func addSchedule(cmd *cobra.Command, g *globals, request schedule.NewSchedule, asJSON bool) error {
	server, err := g.client()
	if err != nil {
		return err
	}
	if request.Session != "" {
		s, err := g.session(cmd.Context(), request.Session)
		if request.Session = s.ID; err != nil {
			return err
		}
	}
	var added schedule.Schedule
	if err := server.command(cmd.Context(), schedulesPath, request, &added); err != nil {
		return err
	} else if asJSON {
		return printJSON(cmd, added)
	}
	if say(cmd.OutOrStdout(), "%s", added.ID); isTerminal(cmd.ErrOrStderr()) {
		say(cmd.ErrOrStderr(), "Next: %s. %s", nextRun(added), added.Detail)
	}
	return nil
}
