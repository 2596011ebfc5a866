package sessioncmd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"perch/agents/loop"
	"perch/agents/schedule"
	"perch/cmd/perch/cli"
)

// scheduleFlags describe a new schedule, or the changes to one.
type scheduleFlags struct {
	set                                  *pflag.FlagSet
	in, offset, window, grace            cli.Span
	at, cron, zone                       string
	onReset, repeat                      bool
	dir                                  cli.Path
	session, agent, account, model, mode string
	limits                               *loopFlags
}

func newScheduleFlags(cmd *cobra.Command, g Commands) *scheduleFlags {
	f := &scheduleFlags{set: cmd.Flags(), limits: newLoopFlags(cmd)}
	f.set.Var(&f.in, "in", "run once, after this long")
	f.set.StringVar(&f.at, "at", "", "run once, at a `time` such as 02:30 or '2030-01-31 02:30'")
	f.set.StringVar(&f.cron, "cron", "", "repeat by a cron `line`, or by @hourly, @daily, @weekly or @monthly")
	f.set.StringVar(&f.zone, "zone", "",
		"the time `zone` of --at and --cron, such as Europe/Berlin; this machine's if left out")
	f.set.BoolVar(&f.onReset, "on-reset", false, "run when the account's quota resets")
	f.set.Var(&f.offset, "offset", "with --on-reset: how long after the reset")
	f.set.Var(&f.window, "window",
		"with --on-reset: the window, such as 5h or 7d; the spent one or the next if left out")
	f.set.BoolVar(&f.repeat, "repeat", false, "with --on-reset: also at each later reset")
	f.set.Var(&f.grace, "grace", "how late a run may still start (default 1h)")
	f.set.Var(&f.dir, "dir", "give each run a new session in this folder")
	f.set.StringVar(&f.session, "session", "", "send each run to the session with this `id`")
	f.set.StringVar(&f.agent, "agent", "", "the agent's `name`, such as claude-code (the default), opencode or codex")
	f.set.StringVar(&f.account, "account", "", "the `name` of one of the agent's accounts")
	f.set.StringVar(&f.model, "model", "", "the `model`")
	f.set.StringVar(&f.mode, "mode", "", "the `mode`; accept_edits for a new session if left out")
	_ = cmd.RegisterFlagCompletionFunc("agent", g.CompleteAgents)
	return f
}

func takeFlag[T any](set *pflag.FlagSet, name string, field *T, value T) {
	if set.Changed(name) {
		*field = value
	}
}

// over is a schedule with the flags that were given applied to it.
func (f *scheduleFlags) over(cmd *cobra.Command, g Commands, s schedule.NewSchedule) (schedule.NewSchedule, error) {
	if err := f.when(&s); err != nil {
		return s, err
	}
	switch {
	case f.dir != "" && f.session != "", string(f.dir)+f.session+s.Dir+s.Session == "":
		return s, errors.New("say where, with one of --dir and --session")
	case f.dir != "":
		s.Dir, s.Session = string(f.dir), ""
	case f.session != "":
		found, err := g.Session(cmd.Context(), f.session)
		if err != nil {
			return s, err
		} else if found.ID != s.Session { // What was meant for another place must not be set on this session.
			s.Dir, s.Session, s.Agent, s.Account, s.Model, s.Mode = "", found.ID, "", "", "", ""
		}
	}
	if f.set.Changed("agent") && f.agent != s.Agent {
		s.Agent, s.Account, s.Model = f.agent, "", ""
	}
	takeFlag(f.set, "account", &s.Account, f.account)
	takeFlag(f.set, "model", &s.Model, f.model)
	takeFlag(f.set, "mode", &s.Mode, cli.TypedMode(f.mode))
	takeFlag(f.set, "grace", &s.GraceSeconds, f.grace.Seconds())
	if !f.limits.given() {
		return s, nil
	}
	read, err := f.limits.read()
	s.Loop = cmp.Or(s.Loop, &loop.LoopLimits{})
	takeFlag(f.set, "max-turns", &s.Loop.MaxTurns, read.MaxTurns)
	takeFlag(f.set, "max-usd", &s.Loop.MaxUSD, read.MaxUSD)
	takeFlag(f.set, "max-time", &s.Loop.MaxSeconds, read.MaxSeconds)
	takeFlag(f.set, "phrase", &s.Loop.Phrase, read.Phrase)
	takeFlag(f.set, "check", &s.Loop.Check, read.Check)
	takeFlag(f.set, "wait-for-quota", &s.Loop.WaitForQuota, read.WaitForQuota)
	return s, err
}

func (f *scheduleFlags) when(s *schedule.NewSchedule) error {
	zone, err := schedule.Zone(cmp.Or(f.zone, s.Zone))
	if err != nil {
		return err
	}
	triggers := 0
	for _, given := range []bool{f.set.Changed("in"), f.set.Changed("at"), f.set.Changed("cron"), f.onReset} {
		if given {
			triggers++
		}
	}
	switch s.Zone = zone.String(); {
	case triggers > 1, triggers == 0 && s.At.IsZero() && s.Cron == "" && s.Reset == nil:
		return errors.New("say when, with one of --in, --at, --cron and --on-reset")
	case f.onReset:
		s.At, s.Cron, s.Reset = time.Time{}, "", cmp.Or(s.Reset, &schedule.ResetTrigger{})
	case f.set.Changed("cron"):
		s.At, s.Cron, s.Reset = time.Time{}, f.cron, nil
	case f.set.Changed("in"):
		s.At, s.Cron, s.Reset = time.Now().Add(time.Duration(f.in)), "", nil
	case f.set.Changed("at"):
		s.Cron, s.Reset = "", nil
		if s.At, err = parseMoment(f.at, time.Now().In(zone)); err != nil {
			return fmt.Errorf("--at: %w", err)
		}
	}
	if s.Reset != nil {
		takeFlag(f.set, "offset", &s.Reset.OffsetSeconds, f.offset.Seconds())
		takeFlag(f.set, "window", &s.Reset.WindowMinutes, f.window.Seconds()/60)
		takeFlag(f.set, "repeat", &s.Reset.Repeat, f.repeat)
	} else if f.offset > 0 || f.window > 0 || f.repeat {
		return errors.New("--offset, --window and --repeat go with --on-reset")
	}
	return nil
}

// parseMoment reads a date with a time, or a time alone as its next coming. Without an offset it is in now's zone.
func parseMoment(typed string, now time.Time) (time.Time, error) {
	text := strings.NewReplacer(" AM", "AM", " PM", "PM", "T",
		" ").Replace(strings.ToUpper(strings.Join(strings.Fields(typed), " ")))
	for _, clock := range []string{"15:04", "15:04:05", "15:04Z07:00", "15:04:05Z07:00", "3:04PM", "3PM"} {
		if at, err := time.ParseInLocation("2006-01-02 "+clock, text, now.Location()); err == nil {
			return at, nil
		}
		for days := range 3 {
			if at, err := time.ParseInLocation("2006-01-02 "+clock,
				now.AddDate(0, 0, days-1).Format("2006-01-02 ")+text, now.Location()); err == nil && at.After(now) {
				return at, nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time such as 02:30, 9pm or '2030-01-31 02:30'", typed)
}
