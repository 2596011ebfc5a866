package travelcmd

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/agents/feature"
	"perch/agents/handover"
	"perch/cmd/perch/cli"
)

func (g Commands) Switch() *cobra.Command {
	cmd := &cobra.Command{
		Use: "switch ID --agent NAME", Short: "Go on with another agent, which is told what has happened",
		Args: cli.OneArgument, ValidArgsFunction: g.CompleteSessions(false),
	}
	var choice handover.AgentChoice
	flags := cmd.Flags()
	flags.StringVar(&choice.Agent, "agent", "", "the agent's `name`")
	given := map[string]**string{"account": &choice.Account, "model": &choice.Model, "effort": &choice.Effort}
	for name := range given {
		flags.String(name, "", "its `"+name+"`; as it last had it in this session, or its default, if left out")
	}
	flags.BoolVar(&choice.Continue, "continue", false, "have it take up the last turn at once, if that was cut short")
	asJSON := cli.JSONFlag(cmd)
	_ = cmd.MarkFlagRequired("agent")
	_ = cmd.RegisterFlagCompletionFunc("agent", g.CompleteAgents)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for name, field := range given {
			if flags.Changed(name) {
				*field = new(flags.Lookup(name).Value.String())
			}
		}
		s, err := g.Session(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		var reply agents.Reply
		request := handover.SwitchRequest{Command: s.Command(), Body: choice}
		if err := handover.SwitchAgent.Call(cmd.Context(), s.Server, request, &reply); err != nil {
			return err
		} else if *asJSON {
			return cli.PrintJSON(cmd, reply)
		}
		cli.Say(cmd.OutOrStdout(), "The session goes on with %s.", reply.Session.Spec.Agent)
		return nil
	}
	return cmd
}

func (g Commands) Failover() *cobra.Command {
	cmd := &cobra.Command{
		Use: "failover [AGENT... | off]", Short: "Show or set the agents that take over when a quota is spent",
		Long: "Show or set the agents that take over when a quota is spent.\n\n" +
			"A session goes to the next after its own, and its conversation goes to that agent's vendor.",
		ValidArgsFunction: g.CompleteAgents,
	}
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		order := handover.AgentOrder{Agents: []string{}}
		if typed := strings.Join(args, ","); typed == "" {
			err = handover.GetOrder.Call(cmd.Context(), g, struct{}{}, &order)
		} else {
			if !strings.EqualFold(typed, "off") {
				order.Agents = strings.FieldsFunc(typed, func(r rune) bool { return r == ',' })
			}
			err = handover.SetOrder.Call(cmd.Context(), g, feature.Body[handover.AgentOrder]{Body: order}, &order)
		}
		if err != nil {
			return err
		} else if *asJSON {
			return cli.PrintJSON(cmd, order)
		}
		cli.Say(cmd.OutOrStdout(), "%s", cmp.Or(strings.Join(order.Agents, ", then "), "No other agent takes over."))
		return nil
	}
	return cmd
}
