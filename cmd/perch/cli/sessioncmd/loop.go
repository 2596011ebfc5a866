package sessioncmd

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"perch/agents"
	"perch/agents/loop"
	"perch/cmd/perch/cli"
	"perch/node/terminal"
)

func (g Commands) Loop() *cobra.Command {
	cmd := &cobra.Command{Use: "loop ID [TASK...]", Short: "Give a session one task again and again, until a limit",
		Args: cli.Takes(1, math.MaxInt),
		Long: "Give a session one task again and again, until the first of its limits.\n\nWith no TASK, " +
			"show its last loop. A TASK of - is read from standard input.",
		Example:           "  perch loop $id --max-turns 20 --max-usd 5 --check 'make test' Fix the failing tests",
		ValidArgsFunction: g.CompleteSessions(false)}
	limits := newLoopFlags(cmd)
	wait := cmd.Flags().Bool("wait", false,
		"wait for the loop's end, and fail unless that is a limit, its phrase or its check")
	stop := cmd.Flags().Bool("stop", false, "end the loop and its turn")
	resume := cmd.Flags().Bool("resume", false, "let a paused loop go on")
	contained := cmd.Flags().Bool("contained", false, "run it in a new contained session, in a worktree of its own")
	cmd.MarkFlagsMutuallyExclusive("stop", "resume")
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		s, err := g.Session(ctx, args[0])
		if err != nil {
			return err
		}
		var l loop.Loop
		read := func() error {
			l = loop.Loop{}
			return loop.GetLoop.Call(ctx, s.Patient(), s.In(), &l)
		}
		switch starts := len(args) > 1 || limits.given(); {
		case starts && (*stop || *resume):
			err = errors.New("--stop and --resume take no task and no limits")
		case starts:
			request := loop.NewLoop{Contained: *contained}
			if request.LoopLimits, err = limits.read(); err != nil {
				return err
			} else if request.Task, err = cli.PromptText(cmd, args[1:]); err != nil {
				return err
			}
			err = loop.StartLoop.Call(ctx, s.Patient(), loop.StartLoopRequest{Command: s.Command(), Body: request}, &l)
			if err == nil && l.Session != s.ID {
				cli.Say(cmd.ErrOrStderr(), "It runs in the session %s.", l.Session)
				s, err = g.Session(ctx, l.Session)
			}
		case *stop:
			err = loop.StopLoop.Call(ctx, s.Patient(), s.In(), &l)
		case *resume:
			err = loop.ResumeLoop.Call(ctx, s.Patient(), s.In(), &l)
		default:
			err = read()
		}
		for ; err == nil && *wait && l.State != loop.Ended && l.State != loop.Paused; err = read() {
			time.Sleep(250 * time.Millisecond)
		}
		if err != nil {
			return err
		} else if *asJSON {
			err = cli.PrintJSON(cmd, l)
		} else {
			cli.Say(cmd.OutOrStdout(), "%s", describeLoop(l))
		}
		if *wait && (l.State == loop.Paused || l.Reason == loop.ByStop || l.Reason.Level() != agents.LevelInfo) {
			return errors.New("the loop did not run its course")
		}
		return err
	}
	return cmd
}

func describeLoop(l loop.Loop) string {
	if l.State == loop.Ended {
		return l.Summary()
	}
	text := fmt.Sprintf("The loop is %s: %d of %d turns, $%.2f", l.State, l.Turns, l.MaxTurns, l.SpentUSD)
	if l.NoCost && l.SpentUSD == 0 {
		text = fmt.Sprintf("The loop is %s: %d of %d turns, an unknown cost", l.State, l.Turns, l.MaxTurns)
	} else if *l.MaxUSD > 0 {
		text += fmt.Sprintf(" of $%.2f", *l.MaxUSD)
	}
	if l.MaxSeconds > 0 {
		text += fmt.Sprintf(", %v of %v", time.Since(l.Started).Round(time.Second),
			time.Duration(l.MaxSeconds)*time.Second)
	}
	text += ". " + l.Detail
	if l.NoCost {
		text += " The agent reports no cost, so the spend limit does not hold."
	}
	if l.State == loop.Paused {
		text += fmt.Sprintf(" `perch loop %s --resume` lets it go on.", terminal.ShortID(l.Session))
	}
	return strings.Join(strings.Fields(text), " ")
}

// loopFlags are a loop's limits, for a loop and for a schedule.
type loopFlags struct {
	set     *pflag.FlagSet
	limits  loop.LoopLimits
	usd     string
	maxTime cli.Span
}

func newLoopFlags(cmd *cobra.Command) *loopFlags {
	f := &loopFlags{set: pflag.NewFlagSet("loop", pflag.ContinueOnError)}
	f.set.IntVar(&f.limits.MaxTurns, "max-turns", 10, "end the loop after this many `turns`")
	f.set.StringVar(&f.usd, "max-usd", "2", "end the loop once it has cost this many `dollars`; 0 for no limit")
	f.set.Var(&f.maxTime, "max-time", "end the loop, and its turn, after this long")
	f.set.StringVar(&f.limits.Phrase, "phrase", "",
		"end the loop when the agent says these `words`; LOOP COMPLETE unless there is a check")
	f.set.StringVar(&f.limits.Check, "check", "", "end the loop when this shell `command` succeeds after a turn")
	f.set.BoolVar(&f.limits.WaitForQuota, "wait-for-quota", false,
		"have the loop wait for a spent quota's reset instead of ending")
	cmd.Flags().AddFlagSet(f.set)
	return f
}

func (f *loopFlags) given() (given bool) {
	f.set.VisitAll(func(flag *pflag.Flag) { given = given || flag.Changed })
	return given
}

func (f *loopFlags) read() (loop.LoopLimits, error) {
	usd, err := strconv.ParseFloat(strings.Trim(f.usd, "$ "), 64)
	if err != nil || !(usd >= 0) || math.IsInf(usd, 0) {
		return f.limits, fmt.Errorf("--max-usd %q is not an amount such as 2.50", f.usd)
	} else if f.limits.MaxTurns < 1 {
		return f.limits, errors.New("--max-turns must be at least 1: a loop always has a turn limit")
	}
	f.limits.MaxUSD, f.limits.MaxSeconds = &usd, f.maxTime.Seconds()
	return f.limits, nil
}
