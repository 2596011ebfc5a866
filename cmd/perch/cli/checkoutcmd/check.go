package checkoutcmd

import (
	"errors"
	"os"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"

	"perch/agents/commands"
	"perch/agents/evidence"
	"perch/cmd/perch/cli"
	"perch/node/terminal"
)

func (g Commands) Check() *cobra.Command {
	cmd := &cobra.Command{Use: "check ID", Short: "Say whether the project's check has passed on exactly these files",
		Long: "Say whether the project's check has passed on exactly these files.\n\n" +
			"It exits with 1 if not, unless it was only asked to set the check.",
		Example: "  perch check $id --set 'make test' --run",
		Args:    cli.Takes(1, 1), ValidArgsFunction: g.CompleteSessions(false)}
	set := cmd.Flags().String("set", "", "make this `command` the check of the repository or folder; empty for none")
	run := cmd.Flags().Bool("run", false, "run it first, with its output on standard error")
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, sets := cmd.Context(), cmd.Flags().Changed("set")
		s, err := g.Session(ctx, args[0])
		if err != nil {
			return err
		}
		var status evidence.CheckStatus
		if sets {
			request := evidence.SetCheckRequest{InSession: s.In(), Body: evidence.CheckCommand{Command: *set}}
			err = evidence.SetCheck.Call(ctx, s.Patient(), request, &status)
		} else {
			err = evidence.GetCheck.Call(ctx, s.Patient(), s.In(), &status)
		}
		if err == nil && *run {
			status, err = runCheck(cmd, s, status.Command)
		}
		if err != nil {
			return err
		}
		if *asJSON {
			err = cli.PrintJSON(cmd, status)
		} else {
			sayCheck(cmd, status)
		}
		if err == nil && status.State != evidence.Passed && (*run || !sets) {
			return cli.ExitStatus(1)
		}
		return err
	}
	return cmd
}

func runCheck(cmd *cobra.Command, s cli.Session, check string) (status evidence.CheckStatus, err error) {
	if check == "" {
		return status, errors.New("no check is set; give one with --set")
	}
	ctx, interrupts := cmd.Context(), make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	var c commands.ShellCommand
	request := commands.RunRequest{Command: s.Command(), Body: commands.NewCommand{Command: check, Plain: true}}
	if err := commands.RunCommand.Call(ctx, s.Patient(), request, &c); err != nil {
		return status, err
	}
	r := running{s.Patient(), commands.InCommand{InSession: s.In(), Command: c.ID}, cmd.ErrOrStderr()}
	go r.stopOn(ctx, interrupts)
	go r.feed(ctx, strings.NewReader(""), true)
	out := cmd.ErrOrStderr()
	if cli.IsTerminal(out) {
		out = &terminal.Colours{To: out}
	}
	if _, err := r.stream(ctx, out); err != nil {
		return status, err
	}
	err = evidence.GetCheck.Call(ctx, s.Patient(), s.In(), &status)
	return status, err
}

func sayCheck(cmd *cobra.Command, status evidence.CheckStatus) {
	out := cmd.OutOrStdout()
	if status.Command == "" {
		cli.Say(out, "%s. Give one with --set.", status.Summary)
		return
	}
	cli.Say(out, "%s: %s", status.Command, status.Summary)
	if status.Reason != "" {
		cli.Say(out, "%s", status.Reason)
	}
	for _, path := range status.Paths {
		cli.Say(out, "  %s", terminal.Cell(path, 400))
	}
}
