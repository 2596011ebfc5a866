package travelcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/agents/feature"
	"perch/agents/travel"
	"perch/cmd/perch/cli"
	"perch/node/access"
	"perch/node/api"
	"perch/node/move"
)

func (g Commands) Move() *cobra.Command {
	cmd := &cobra.Command{
		Use: "move ID --to MACHINE", Short: "Move a session to another machine, with its memory and its files",
		Long: "Move a session to another machine, with its memory and its files.\n\n" +
			"A session in mid-turn moves when the turn ends. The move goes on if this command is ended.",
		Args: cli.OneArgument, ValidArgsFunction: g.CompleteSessions(false),
	}
	flags := cmd.Flags()
	to := flags.String("to", "", "the `machine`")
	dir := flags.String("dir", "", "that machine's copy of the repository, as a `path` there; looked for if left out")
	force := flags.Bool("force", false, "move it even if its agent is missing or signed out there")
	cancel := flags.Bool("cancel", false, "give up a move that is under way")
	asJSON := cli.JSONFlag(cmd)
	cmd.MarkFlagsOneRequired("to", "cancel")
	cmd.MarkFlagsMutuallyExclusive("to", "cancel")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		s, err := g.Session(ctx, args[0])
		if err != nil {
			return err
		} else if *cancel {
			return cancelMove(cmd, s, *asJSON)
		}
		target, machine, err := g.ClientOf(ctx, cmp.Or(*to, " "))
		_, source, sourceErr := g.ClientOf(ctx, g.On)
		invitation := feature.Body[move.Invitation]{Body: move.Invitation{From: source.ID, Dir: *dir}}
		if err = cmp.Or(err, sourceErr); err == nil && machine.ID == source.ID {
			err = fmt.Errorf("the session is on %s already", machine.Name)
		} else if err == nil {
			err = travel.GetOffer.Call(ctx, s.Server, s.In(), &invitation.Body.Offer)
		}
		if err != nil {
			return err
		}
		var ready travel.Readiness
		check := feature.Body[move.ArrivalCheck]{Body: move.ArrivalCheck(invitation.Body)}
		if err := move.CheckArrival.Call(ctx, target, check, &ready); err != nil {
			return explain(machine.Name, err)
		}
		for _, lack := range ready.Lacks {
			cli.Say(cmd.ErrOrStderr(), "On %s: %s", machine.Name, lack.Error())
			if lack.Blocks {
				err = errors.New("nothing was sent")
			} else if !*force {
				err = cmp.Or(err, errors.New("nothing was sent; --force moves it all the same"))
			}
		}
		var ticket move.Ticket
		if err == nil {
			err = move.Invite.Call(ctx, target, invitation, &ticket)
		}
		if err != nil {
			return err
		}
		for _, behind := range invitation.Body.Offer.Behind {
			cli.Say(cmd.ErrOrStderr(), "%s", behind.Detail)
		}
		start := move.StartRequest{InSession: s.In(), Body: move.Departure{To: machine.ID, Ticket: ticket.ID}}
		if err := move.StartMove.Call(ctx, s.Patient(), start, nil); err != nil {
			return err
		} else if err := awaitMove(ctx, cmd, s); err != nil {
			return err
		}
		var reply agents.Reply
		if err = api.GetSession.Call(ctx, s.Patient(), s.In(), &s.Session); err == nil && s.MovedTo != nil {
			err = api.GetSession.Call(ctx, target, feature.InSession{ID: s.MovedTo.Session}, &reply.Session)
		}
		if err != nil {
			return fmt.Errorf("it has moved, but then: %w", err)
		} else if *asJSON {
			return cli.PrintJSON(cmd, reply)
		}
		cli.Say(cmd.OutOrStdout(), "It is on %s now, in %s.", machine.Name, reply.Session.Spec.Dir)
		return nil
	}
	return cmd
}

// explain words the refusals of a machine that is too old, or of which this one is no owner.
func explain(name string, err error) error {
	switch refusal, _ := errors.AsType[*access.Refusal](err); {
	case refusal == nil:
		return err
	case refusal.Code == "no_such_route":
		return fmt.Errorf("the perch on %s is too old for this; run `perch update` there", name)
	case refusal.Code == "not_owner":
		return fmt.Errorf("this machine is not an owner of %s; do it in the app, as an owner of both", name)
	}
	return fmt.Errorf("on %s: %w", name, err)
}

func awaitMove(ctx context.Context, cmd *cobra.Command, s cli.Session) error {
	for said, saidAt := "", time.Now(); ; time.Sleep(50 * time.Millisecond) {
		var m move.Move
		if err := move.GetMove.Call(ctx, s.Patient(), s.In(), &m); err != nil {
			return err
		} else if m.Problem != nil {
			return fmt.Errorf("it has not moved: %w", m.Problem)
		} else if m.Over() {
			return nil
		}
		line := fmt.Sprintf("Sent %d of %d MiB.", m.Sent>>20, m.Size>>20)
		if m.Stalled {
			line = m.To.Name + " does not answer. The move goes on when it does."
		} else if m.Stage == "waiting" {
			line = "It moves when its turn ends."
		}
		if line != said && time.Since(saidAt) > 2*time.Second {
			said, saidAt = line, time.Now()
			cli.Say(cmd.ErrOrStderr(), "%s", line)
		}
	}
}

func cancelMove(cmd *cobra.Command, s cli.Session, asJSON bool) error {
	var m move.Move
	switch err := move.CancelMove.Call(cmd.Context(), s.Server, s.In(), &m); {
	case err != nil:
		return err
	case asJSON:
		return cli.PrintJSON(cmd, m)
	case !m.Over():
		return fmt.Errorf("%s may have it already, and does not answer; it stays here unless that has", m.To.Name)
	case m.Problem == nil:
		return fmt.Errorf("it is on %s already", m.To.Name)
	}
	cli.Say(cmd.OutOrStdout(), "It stays here.")
	return nil
}
