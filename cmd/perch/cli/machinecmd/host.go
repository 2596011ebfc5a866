package machinecmd

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"perch/agents/feature"
	"perch/cmd/perch/cli"
	"perch/node/host"
)

func (g Commands) Host() *cobra.Command {
	cmd := &cobra.Command{Use: "host", Short: "Show or change how this machine deals with sleep and heat",
		Args: cobra.NoArgs,
		Example: "  perch host --awake always\n  perch host --guard --hot 85 --max-awake 8h\n  " +
			"perch host --guard=false"}
	flags := cmd.Flags()
	var maxAwake cli.Span
	awake := flags.String("awake", "", "`when` to keep the machine from sleeping: off, working or always")
	lid := flags.Bool("lid-shut", false, "stay awake with the lid shut too; needs the grant lid")
	guard := flags.Bool("guard", false, "stop all work on sustained heat, or past --max-awake")
	hot := flags.Int("hot", 0, "the `degrees` Celsius that count as hot")
	flags.Var(&maxAwake, "max-awake", "the guard's cap on time awake without a break; 0 for none")
	powerOff := flags.Bool("power-off", false,
		"power off when still past --ceiling with all work stopped; needs the grant power-off")
	ceiling := flags.Int("ceiling", 0, "the `degrees` Celsius for --power-off")
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		*awake = strings.ToLower(strings.TrimSpace(*awake))
		if flags.Changed("awake") && !slices.Contains([]string{"off", "working", "always"}, *awake) {
			return fmt.Errorf("--awake takes off, working or always, and not %q", *awake)
		}
		changes := host.HostChanges{
			Awake: ifGiven(cmd, "awake", awake), LidShut: ifGiven(cmd, "lid-shut", lid),
			Guard: ifGiven(cmd, "guard", guard), HotCelsius: ifGiven(cmd, "hot", hot),
			MaxAwakeSeconds: ifGiven(cmd, "max-awake", new(maxAwake.Seconds())),
			PowerOff:        ifGiven(cmd, "power-off", powerOff), CeilingCelsius: ifGiven(cmd, "ceiling", ceiling),
		}
		if changes == (host.HostChanges{}) {
			return callHost(cmd, g, host.GetHost, struct{}{}, *asJSON)
		}
		return callHost(cmd, g, host.ChangeHost, feature.Body[host.HostChanges]{Body: changes}, *asJSON)
	}
	resume := &cobra.Command{Use: "resume", Short: "Take work again after the guard has stopped it", Args: cobra.NoArgs}
	resumeJSON := cli.JSONFlag(resume)
	resume.RunE = func(cmd *cobra.Command, _ []string) error {
		return callHost(cmd, g, host.ResumeHost, struct{}{}, *resumeJSON)
	}
	cmd.AddCommand(resume, newGrantCommand())
	return cmd
}

func ifGiven[T any](cmd *cobra.Command, flag string, value *T) *T {
	if !cmd.Flags().Changed(flag) {
		return nil
	}
	return value
}

func callHost[In any](cmd *cobra.Command, g Commands, e feature.Endpoint[In, host.Host], in In, asJSON bool) error {
	var state host.Host
	if err := e.Call(cmd.Context(), g, in, &state); err != nil {
		return err
	} else if asJSON {
		return cli.PrintJSON(cmd, state)
	}
	printHost(cmd.OutOrStdout(), state)
	return nil
}

func printHost(out io.Writer, state host.Host) {
	held := map[bool]string{true: ", and held now"}
	heat, guard, powerOff := "no sensor", onOff(state.Guard), onOff(state.PowerOff)
	hot, ceiling := host.Heat{Celsius: state.HotCelsius}, host.Heat{Celsius: state.CeilingCelsius}
	if state.Heat != nil {
		heat = state.Heat.String()
		if state.Heat.Pressure != "" {
			hot, ceiling = host.Heat{Pressure: "heavy"}, host.Heat{Pressure: "critical"}
		}
	}
	if state.Guard {
		guard += ", at " + hot.String()
		if state.MaxAwakeSeconds > 0 {
			guard += fmt.Sprintf(" or after %v awake", time.Duration(state.MaxAwakeSeconds)*time.Second)
		}
	}
	if state.PowerOff {
		powerOff += ", at " + ceiling.String() + ", while the guard is on"
	}
	cli.Say(out, "Keep awake: %s%s\nLid shut:   %s%s\nHeat:       %s\nGuard:      %s\nPower off:  %s",
		state.Awake, held[state.Held], onOff(state.LidShut), held[state.LidHeld], heat, guard, powerOff)
	if state.Trip != nil {
		cli.Say(out, "Stopped: %s\n  Remedy: Run `perch host resume`.", state.Trip.Detail)
	}
	for _, p := range state.Problems {
		cli.Say(out, "Problem: %s\n  Remedy: %s", p.Detail, p.Remedy)
	}
}

func onOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}
