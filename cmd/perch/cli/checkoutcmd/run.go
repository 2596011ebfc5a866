package checkoutcmd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"

	"perch/agents/commands"
	"perch/agents/feature"
	"perch/agents/shell"
	"perch/cmd/perch/cli"
	"perch/node/access"
	"perch/node/terminal"
)

func (g Commands) Run() *cobra.Command {
	cmd := &cobra.Command{Use: "run ID -- COMMAND",
		Short: "Run a shell command in a session's folder, and exit with its status",
		Long: "Run a shell command in a session's folder, and exit with its status.\n\n" +
			"One word is a script for your shell, and several are a program and its arguments. " +
			"The command shows in the chat, and goes on if perch restarts. Ctrl-C stops it.",
		ValidArgsFunction: g.CompleteSessions(false)}
	noInput := cmd.Flags().BoolP("no-input", "n", false, "leave standard input alone, and give the command none of it")
	outside := cmd.Flags().Bool("outside", false, "in a contained session, run this one command uncontained")
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) < 2 {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		ctx := cmd.Context()
		s, err := g.Session(ctx, args[0])
		if err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		if *asJSON {
			out = cmd.ErrOrStderr()
		}
		body := commands.NewCommand{Command: scriptOf(args[1:]), Plain: !cli.IsTerminal(out), Outside: *outside}
		if !body.Plain {
			out = &terminal.Colours{To: out}
		}
		interrupts := make(chan os.Signal, 1)
		signal.Notify(interrupts, os.Interrupt)
		var c commands.ShellCommand
		err = commands.RunCommand.Call(ctx, s.Patient(), commands.RunRequest{Command: s.Command(), Body: body}, &c)
		if err != nil {
			return err
		}
		r := running{s.Patient(), commands.InCommand{InSession: s.In(), Command: c.ID}, cmd.ErrOrStderr()}
		go r.stopOn(ctx, interrupts)
		if !*noInput {
			go r.feed(ctx, cmd.InOrStdin(), c.Plain)
		}
		if c, err = r.stream(ctx, out); err == nil && *asJSON {
			err = cli.PrintJSON(cmd, c)
		}
		if err != nil {
			return err
		}
		return r.status(c.Result)
	}
	return cmd
}

// scriptOf quotes several words, so that each reaches the program as the caller's shell made it.
func scriptOf(words []string) string {
	if len(words) == 1 {
		return words[0]
	}
	return shell.Line(words...)
}

// running is a command that has started.
type running struct {
	server feature.Client
	in     commands.InCommand
	notes  io.Writer
}

// stream copies the output until the command has ended.
func (r running) stream(ctx context.Context, out io.Writer) (commands.ShellCommand, error) {
	for next := int64(0); ; {
		var piece commands.CommandOutput
		request := commands.ReadRequest{InCommand: r.in, Reading: commands.Reading{From: next, Wait: true}}
		if err := commands.ReadCommand.Call(ctx, r.server, request, &piece); err != nil {
			return piece.Command, fmt.Errorf("the command may still be running: %w", err)
		}
		if piece.From > next {
			cli.Say(r.notes, "\nperch: %d bytes of output are left out here.", piece.From-next)
		}
		if _, err := out.Write(piece.Data); err != nil {
			return piece.Command, err
		}
		next = max(next, piece.From+int64(len(piece.Data)))
		if piece.Command.Result != nil && next >= piece.Size {
			return piece.Command, nil
		}
	}
}

// stopOn handles the first Ctrl-C. A second one ends this process at once.
func (r running) stopOn(ctx context.Context, interrupts chan os.Signal) {
	<-interrupts
	signal.Stop(interrupts)
	if err := commands.StopCommand.Call(ctx, r.server, r.in, nil); err != nil {
		cli.Say(r.notes, "perch: the command could not be stopped: %v", err)
	}
}

// feed passes on lines of text, and then their end. For pipes, the lines that are waiting go together.
func (r running) feed(ctx context.Context, stdin io.Reader, plain bool) {
	const batch = 32 << 10
	enter := func(in commands.CommandInput) bool {
		err := commands.EnterInput.Call(ctx, r.server, commands.EnterRequest{InCommand: r.in, Body: in}, nil)
		if refusal, ok := errors.AsType[*access.Refusal](err); err != nil &&
			(!ok || refusal.Code != commands.CodeEnded) {
			cli.Say(r.notes, "perch: the command's input ends early: %v", err)
		}
		return err == nil
	}
	var waiting strings.Builder
	for lines := bufio.NewReaderSize(stdin, batch); ; {
		line, err := lines.ReadString('\n')
		waiting.WriteString(line)
		if plain && err == nil && lines.Buffered() > 0 && waiting.Len() < batch {
			continue
		}
		text := waiting.String()
		if waiting.Reset(); !plain {
			text = strings.Replace(text, "\r\n", "\n", 1)
		}
		if text != "" && !enter(commands.CommandInput{Line: strings.TrimSuffix(text, "\n")}) || err != nil {
			enter(commands.CommandInput{End: true})
			return
		}
	}
}

// status is nil only for a command that came to its end with status 0.
func (r running) status(result *commands.CommandResult) error {
	const interrupted = 130
	if result.Problem != nil {
		cli.Say(r.notes, "perch: %v", result.Problem)
	} else if result.Outcome == commands.Stopped {
		cli.Say(r.notes, "perch: the command was stopped.")
	}
	switch {
	case result.Status != nil && *result.Status != 0:
		return cli.ExitStatus(*result.Status)
	case result.Outcome == commands.Exited:
		return nil
	case result.Outcome == commands.Stopped:
		return cli.ExitStatus(interrupted)
	}
	return cli.ExitStatus(1)
}
