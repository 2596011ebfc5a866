package sessioncmd

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"perch/agents/feature"
	"perch/agents/tools"
	"perch/cmd/perch/cli"
	"perch/node/terminal"
)

func (g Commands) Tools() *cobra.Command {
	cmd := &cobra.Command{
		Use: "tools ID", Short: "List a session's MCP servers, skills and instruction files",
		Args: cli.Takes(1, 1), ValidArgsFunction: g.CompleteSessions(false),
	}
	cmd.Flags().String("reconnect", "", "start this MCP `server` again")
	cmd.Flags().String("disable", "", "switch this MCP `server` off in this session")
	cmd.Flags().String("enable", "", "switch this MCP `server` on again")
	actions := map[string]string{"reconnect": "reconnect", "disable": "off", "enable": "on"} // by flag
	cmd.MarkFlagsMutuallyExclusive("reconnect", "disable", "enable")
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := g.Session(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		var wanted tools.ServerAction
		for name, action := range actions {
			if flag := cmd.Flag(name); flag.Changed {
				wanted = tools.ServerAction{Server: strings.TrimSpace(flag.Value.String()), Action: action}
			}
		}
		var found tools.SessionTools
		if wanted.Action == "" {
			err = tools.List.Call(cmd.Context(), s.Patient(), feature.InSession{ID: s.ID}, &found)
		} else {
			err = tools.Control.Call(cmd.Context(), s.Patient(),
				tools.ControlRequest{Command: s.Command(), Body: wanted}, &found)
		}
		if err != nil {
			return err
		} else if *asJSON {
			return cli.PrintJSON(cmd, found)
		}
		printTools(cmd.OutOrStdout(), found)
		return nil
	}
	return cmd
}

func printTools(out io.Writer, found tools.SessionTools) {
	switch {
	case !found.Supported:
		cli.Say(out, "This agent does not report its tools.")
	case found.Reported.IsZero():
		cli.Say(out, "The agent reports its tools with its first turn.")
	case !found.Live:
		cli.Say(out, "This is the agent's last report. A switch applies from the next turn.")
	}
	line := func(kind, text string) { cli.Say(out, "%-12s %s", kind, terminal.Cell(text, 600)) }
	for _, server := range found.Servers {
		state := strings.ReplaceAll(string(server.State), "_", " ")
		line("server", strings.TrimSuffix(server.Name+": "+state+": "+server.Error, ": "))
	}
	for _, path := range found.Instructions {
		line("instructions", path)
	}
	for _, skill := range found.Skills {
		line("skill", strings.TrimSuffix(skill.Name+": "+skill.Source, ": "))
	}
}
