package travelcmd

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/agents/feature"
	"perch/cmd/perch/cli"
	"perch/node/standby"
	"perch/node/standby/copies"
)

func (g Commands) Standby() *cobra.Command {
	cmd := &cobra.Command{
		Use: "standby [MACHINE | --off]", Short: "Show or choose the machine that keeps copies of this one's sessions",
		Long: "Show or choose the machine that keeps copies of this one's sessions.\n\n" +
			"It gets each recent session's chat, agent's memory, repository and uncommitted files.",
		Args: cli.Takes(0, 1),
	}
	flags := cmd.Flags()
	leaveOut := flags.StringArray("leave-out", nil,
		"a project's `folder` that is not copied; replaces the earlier list")
	budget := flags.Float64("budget", 0, "the `GiB` that the copies may take there (default 10)")
	off := flags.Bool("off", false, "stop copying, and delete the copies")
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var now standby.Standby
		err := standby.GetStandby.Call(cmd.Context(), g, struct{}{}, &now)
		switch changes := flags.Changed("leave-out") || *budget != 0; {
		case err != nil:
		case *off && (len(args) > 0 || changes), *budget < 0, changes && len(args) == 0:
			err = errors.New("name a machine, with any projects to leave out and a budget above 0, or give --off alone")
		case *off:
			now = standby.Standby{}
			err = standby.EndStandby.Call(cmd.Context(), g, struct{}{}, &now)
		case len(args) == 1:
			if flags.Changed("leave-out") {
				now.LeaveOut, err = g.folders(*leaveOut)
			}
			if err == nil {
				now, err = g.choose(cmd, args[0], now.LeaveOut, int64(*budget*(1<<30)))
			}
		}
		if err != nil {
			return err
		} else if *asJSON {
			return cli.PrintJSON(cmd, now)
		}
		sayStandby(cmd, now)
		return nil
	}
	return cmd
}

func (g Commands) folders(typed []string) (dirs []string, _ error) {
	for _, one := range slices.DeleteFunc(typed, func(one string) bool { return one == "" }) {
		var dir cli.Path
		if err := dir.Set(one); err != nil {
			return nil, err
		}
		dirs = append(dirs, g.Folder(dir))
	}
	return dirs, nil
}

func (g Commands) choose(
	cmd *cobra.Command, typed string, leaveOut []string, budget int64,
) (now standby.Standby, _ error) {
	target, machine, err := g.ClientOf(cmd.Context(), cmp.Or(typed, " "))
	source, own, ownErr := g.ClientOf(cmd.Context(), g.On)
	if err = cmp.Or(err, ownErr); err != nil {
		return now, err
	}
	grant := copies.GrantRequest{OfMachine: copies.OfMachine{Machine: own.ID}, Body: copies.Leave{Budget: budget}}
	if err := copies.Grant.Call(cmd.Context(), target, grant, nil); err != nil {
		return now, explain(machine.Name, err)
	}
	choice := standby.StandbyChoice{Machine: machine.ID, LeaveOut: leaveOut}
	err = standby.SetStandby.Call(cmd.Context(), source, feature.Body[standby.StandbyChoice]{Body: choice}, &now)
	return now, err
}

func sayStandby(cmd *cobra.Command, now standby.Standby) {
	out, current := cmd.OutOrStdout(), 0
	if now.Machine == nil {
		cli.Say(out, "This machine has no standby.")
		return
	}
	for _, f := range now.Copies {
		if f.Current {
			current++
		}
	}
	cli.Say(out, "%s keeps copies of the recent sessions: chats, agents' memory, repositories and uncommitted files.",
		now.Machine.Name)
	cli.Say(out, "Up to date: %d of %d.", current, len(now.Copies))
	if len(now.LeaveOut) > 0 {
		cli.Say(out, "Left out: %s", strings.Join(now.LeaveOut, ", "))
	}
	if now.Problem != nil {
		cli.Say(out, "Problem: %s", now.Problem.Error())
	}
}

func (g Commands) Takeover() *cobra.Command {
	cmd := &cobra.Command{
		Use: "takeover [ID]", Short: "Go on here with a session of a machine that is off, or list the copies",
		Args: cli.Takes(0, 1),
	}
	var choice copies.TakeoverChoice
	flags := cmd.Flags()
	flags.StringVar(&choice.Agent, "agent", "", "the `name` of another agent to go on with")
	flags.StringVar(&choice.Dir, "dir", "",
		"this machine's copy of the repository, as a `path`; looked for if left out")
	flags.BoolVar(&choice.Anyway, "force", false, "take it over even if its machine is on")
	asJSON := cli.JSONFlag(cmd)
	_ = cmd.RegisterFlagCompletionFunc("agent", g.CompleteAgents)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var list copies.CopyList
		if err := copies.ListCopies.Call(cmd.Context(), g, struct{}{}, &list); err != nil {
			return err
		} else if len(args) == 0 {
			return listCopies(cmd, list, *asJSON)
		}
		id := strings.ToLower(strings.TrimSpace(args[0]))
		found := slices.DeleteFunc(list.Copies,
			func(c copies.Copy) bool { return id == "" || !strings.HasPrefix(c.ID, id) })
		if slices.ContainsFunc(found, func(c copies.Copy) bool { return c.ID != found[0].ID }) {
			return fmt.Errorf("several ids begin with %q; type more of it", id)
		} else if len(found) > 0 {
			id = found[0].ID
		}
		dirs, err := g.folders([]string{choice.Dir})
		choice.Dir = strings.Join(dirs, "")
		var reply agents.Reply
		if err == nil {
			request := copies.TakeoverRequest{InSession: feature.InSession{ID: cmp.Or(id, "none")}, Body: choice}
			err = copies.TakeOver.Call(cli.Unhurried(cmd.Context()), g, request, &reply)
		}
		if err != nil {
			return err
		} else if *asJSON {
			return cli.PrintJSON(cmd, reply)
		}
		cli.Say(cmd.OutOrStdout(), "%s goes on in %s.", reply.Session.ID, reply.Session.Spec.Dir)
		if len(found) > 0 && found[0].LastTurn > found[0].Turn {
			cli.Say(cmd.OutOrStdout(), "Its files are those after turn %d. Later work is not included.", found[0].Turn)
		}
		return nil
	}
	return cmd
}

func listCopies(cmd *cobra.Command, list copies.CopyList, asJSON bool) error {
	if asJSON {
		return cli.PrintJSON(cmd, list)
	} else if len(list.Copies) == 0 {
		cli.Say(cmd.OutOrStdout(), "This machine keeps no copies.")
	}
	for _, c := range list.Copies {
		cli.Say(cmd.OutOrStdout(), "%s  %s  turn %d  %s", c.ID[:8], c.Machine.Name, c.Turn, agents.OneLine(c.Title))
	}
	return nil
}
