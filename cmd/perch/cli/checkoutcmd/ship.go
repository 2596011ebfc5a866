package checkoutcmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/agents/commands"
	"perch/agents/forge"
	"perch/agents/ship"
	"perch/cmd/perch/cli"
	"perch/node/terminal"
)

// onStatus makes a command about the work of the session that it names. choose gives the step to take, or none.
func (g Commands) onStatus(
	cmd *cobra.Command, choose func(ship.ShipStatus, []string) (ship.StepRequest, error),
) *cobra.Command {
	cmd.ValidArgsFunction = g.CompleteSessions(false)
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := g.Session(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		var status ship.ShipStatus
		asked := ship.StatusRequest{InSession: s.In(), Refresh: true}
		if err := ship.GetStatus.Call(cmd.Context(), s.Patient(), asked, &status); err != nil {
			return err
		}
		request, err := choose(status, args[1:])
		if request.Head = status.Head; err == nil && request.Step != "" {
			status, err = takeStep(cmd, s, request)
		}
		if err != nil {
			return err
		} else if *asJSON {
			return cli.PrintJSON(cmd, status)
		}
		sayShipStatus(cmd, status)
		return nil
	}
	return cmd
}

func (g Commands) Commit() *cobra.Command {
	cmd := &cobra.Command{Use: "commit ID", Short: "Commit a session's files, with your hooks and signing",
		Args: cli.Takes(1, 1), Example: "  perch commit $id -m 'Add tax'"}
	message := cmd.Flags().StringP("message", "m", "", "the commit's `text`; the session's title if left out")
	files := cmd.Flags().StringArray("file", nil,
		"commit only this `path`, from the top of the checkout; may be repeated")
	return g.onStatus(cmd, func(ship.ShipStatus, []string) (ship.StepRequest, error) {
		return ship.StepRequest{Step: ship.Commit, Message: *message, Files: *files}, nil
	})
}

func (g Commands) Push() *cobra.Command {
	cmd := &cobra.Command{Use: "push ID", Short: "Push a session's branch", Args: cli.Takes(1, 1)}
	lease := cmd.Flags().String("force-with-lease", "", "overwrite the remote's branch, if it is at this `commit`")
	return g.onStatus(cmd, func(status ship.ShipStatus, _ []string) (ship.StepRequest, error) {
		switch {
		case status.Next == ship.PushBase:
			return ship.StepRequest{Step: ship.PushBase}, nil
		case status.Remote != "" && status.Unpushed == 0 && status.Branch != "":
			return ship.StepRequest{}, nil
		case len(status.Incoming) == 0:
		case len(*lease) >= 7 && strings.HasPrefix(status.Pushed, strings.ToLower(*lease)):
			return ship.StepRequest{Step: ship.ForcePush, Lease: status.Pushed}, nil
		default:
			return ship.StepRequest{}, fmt.Errorf("%s has commits that this branch lacks:\n  %s\n"+
				"Take them with `perch ship ID pull`, or overwrite them with --force-with-lease %.12s",
				status.Remote, strings.Join(status.Incoming, "\n  "), status.Pushed)
		}
		return ship.StepRequest{Step: ship.Push}, nil
	})
}

func (g Commands) PR() *cobra.Command {
	cmd := &cobra.Command{Use: "pr ID", Short: "Push and open a session's pull request, or show the one that it has",
		Args: cli.Takes(1, 1)}
	var request ship.StepRequest
	cmd.Flags().StringVar(&request.Title, "title", "", "its `title`; made from the commits if left out")
	cmd.Flags().StringVar(&request.Body, "body", "", "its description, as `text`")
	cmd.Flags().StringVar(&request.Method, "method", "", "with --merge: merge, squash or rebase, as a `word`")
	merge := cmd.Flags().Bool("merge", false, "merge it")
	return g.onStatus(cmd, func(status ship.ShipStatus, _ []string) (ship.StepRequest, error) {
		request.Method = strings.ToLower(strings.TrimSpace(request.Method))
		switch {
		case status.Pull != nil && status.Pull.State == forge.Merged:
		case *merge:
			request.Step = ship.MergePull
		case status.Pull == nil || status.Pull.State == forge.Closed:
			request.Step = ship.OpenPull
		}
		return request, nil
	})
}

func (g Commands) Ship() *cobra.Command {
	cmd := &cobra.Command{Use: "ship ID [STEP]", Short: "Say what a session's next step is, or take a step",
		Args: cli.Takes(1, 2), Example: "  perch ship $id update\n  perch ship $id clean-up"}
	yes := cmd.Flags().Bool("yes", false, "clean up even if ignored files go with the worktree")
	return g.onStatus(cmd, func(status ship.ShipStatus, words []string) (request ship.StepRequest, _ error) {
		typed := strings.ToLower(strings.TrimSpace(strings.Join(words, "")))
		if request.Step = ship.Step(strings.ReplaceAll(typed, "-", "_")); request.Step == ship.ForcePush {
			return request, errors.New("use `perch push`, which shows what would be overwritten")
		} else if request.Step == ship.CleanUp && len(status.Ignored) > 0 && !*yes {
			return request, fmt.Errorf("this also removes %s; add --yes to go on", agents.Some(status.Ignored))
		} else if request.Step == ship.FixComments && status.Pull != nil {
			for _, comment := range status.Pull.Comments {
				request.Comments = append(request.Comments, comment.ID)
			}
		}
		return request, nil
	})
}

// takeStep streams a step's output to standard error, and waits for its end.
func takeStep(cmd *cobra.Command, s cli.Session, request ship.StepRequest) (status ship.ShipStatus, err error) {
	ctx := cmd.Context()
	err = ship.TakeStep.Call(ctx, s.Patient(), ship.TakeRequest{Command: s.Command(), Body: request}, &status)
	if run := status.Run; err == nil && run != nil && run.Command != "" && run.Step == request.Step {
		interrupts := make(chan os.Signal, 1)
		signal.Notify(interrupts, os.Interrupt)
		r := running{s.Patient(), commands.InCommand{InSession: s.In(), Command: run.Command}, cmd.ErrOrStderr()}
		go r.stopOn(ctx, interrupts)
		_, err = r.stream(ctx, &terminal.Colours{To: cmd.ErrOrStderr()})
	}
	for err == nil && status.Run != nil && !status.Run.Done {
		time.Sleep(100 * time.Millisecond)
		status = ship.ShipStatus{}
		err = ship.GetStatus.Call(ctx, s.Patient(), ship.StatusRequest{InSession: s.In()}, &status)
	}
	if err == nil && status.Run != nil && status.Run.Step == request.Step && status.Run.Problem != nil {
		return status, status.Run.Problem
	}
	return status, err
}

func sayShipStatus(cmd *cobra.Command, status ship.ShipStatus) {
	out := cmd.OutOrStdout()
	cli.Say(out, "%s", cmp.Or(status.Summary, "This session's folder is in no git repository."))
	if pull := status.Pull; pull != nil {
		cli.Say(out, "#%d %s (%s)\n%s", pull.Number, terminal.Cell(pull.Title, 200), pull.State, pull.URL)
		for _, check := range pull.Checks {
			cli.Say(out, "  %-7s %s", check.State, terminal.Cell(check.Name, 200))
		}
		for _, comment := range pull.Comments {
			cli.Say(out, "  %s:\n    %s", terminal.Cell(comment.Heading(), 400),
				strings.ReplaceAll(comment.Text, "\n", "\n    "))
		}
	} else if status.Link != "" && !status.Forge {
		cli.Say(out, "%s", status.Link)
	}
	if status.Problem != nil {
		cli.Say(out, "This may be out of date. %v", status.Problem)
	}
	if len(status.Ignored) > 0 {
		cli.Say(out, "A clean-up also removes %s.", agents.Some(status.Ignored))
	}
	if status.Next != "" {
		cli.Say(out, "Next: %s", strings.ReplaceAll(string(status.Next), "_", "-"))
	}
}
