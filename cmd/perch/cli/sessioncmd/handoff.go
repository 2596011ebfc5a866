package sessioncmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/agents/claude"
	"perch/agents/history"
	"perch/agents/shell"
	"perch/cmd/perch/cli"
	"perch/node/api"
)

func (g Commands) Handoff() *cobra.Command {
	cmd := &cobra.Command{Use: "handoff [ID]",
		Short: "Show a link and a QR code that go on with a terminal's conversation on the phone",
		Args:  cli.Takes(0, 1),
		Long: "Show a link and a QR code that go on with a terminal's conversation on the phone.\n\n" +
			"With no ID it takes the conversation that it is run from, or else this folder's latest."}
	install := cmd.Flags().Bool("install", false, "add the /perch command to Claude Code instead")
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *install {
			return installSlashCommand(cmd, string(g.Data))
		}
		server, err := g.Client()
		if err != nil {
			return err
		}
		id := strings.Join(args, "")
		for _, driver := range g.Drivers {
			id = cmp.Or(id, os.Getenv(driver.Info().ConversationVar))
		}
		c, err := handedOff(cmd.Context(), g, server,
			id)
		if err != nil {
			return err
		}
		machine, err := server.Machine(cmd.Context())
		if err != nil {
			return err
		}
		page := "/app/m/local/history/" + c.ID
		if c.Session != "" && !c.Held {
			page = "/app/m/local/s/" + c.Session
		}
		link := api.Link{URL: strings.TrimSuffix(machine.Tailnet.URL, "/") + page}
		if machine.Tailnet.URL == "" {
			if err := api.NewLocalCode.Call(cmd.Context(), server, struct{}{}, &link); err != nil {
				return err
			}
			link.URL = strings.Replace(link.URL, "/#", page+"#", 1)
			cli.Say(cmd.ErrOrStderr(),
				"This machine is not on a tailnet, so the link works only here, and once. `perch login` joins one.")
		}
		if *asJSON {
			return cli.PrintJSON(cmd, struct {
				history.Standing
				api.Link
			}{c, link})
		}
		cli.Say(cmd.OutOrStdout(), "%s\n%s", c.Title, link.URL)
		cli.PrintQR(cmd.OutOrStdout(), link.URL)
		if c.Held {
			cli.Say(cmd.OutOrStdout(),
				"Quit the agent in the terminal to go on there. Until then the link only watches.")
		}
		return nil
	}
	return cmd
}

// handedOff is the conversation that an id names, or else the latest in the working folder.
func handedOff(ctx context.Context, g Commands, server cli.Client, typed string) (c history.Standing, err error) {
	id := strings.TrimSpace(typed)
	if id != "" {
		id, err = conversationID(ctx, g, server, id)
	} else {
		id, err = latestHere(ctx, server)
	}
	if err == nil {
		err = history.GetConversation.Call(ctx, server, history.InConversation{Conversation: id}, &c)
	}
	return c, err
}

func latestHere(ctx context.Context, server cli.Client) (string, error) {
	here, err := os.Stat(".")
	if err != nil {
		return "", err
	}
	all, _, err := fromIndex(conversations(ctx, server), 0)
	if err != nil {
		return "", err
	}
	sessions, err := server.Sessions(ctx, false)
	for _, s := range sessions {
		if s.Conversation != "" && s.ForkAt == "" {
			all = append(all, history.Conversation{ID: s.Conversation, Dir: s.Spec.Dir, Active: s.Active})
		}
	}
	slices.SortStableFunc(all, func(a, b history.Conversation) int { return b.Active.Compare(a.Active) })
	for _, c := range all {
		if dir, missing := os.Stat(c.Dir); missing == nil && os.SameFile(here, dir) {
			return c.ID, nil
		}
	}
	return "", cmp.Or(err,
		errors.New("no conversation was begun in this folder; name one of those that `perch history` lists"))
}

// conversationID takes the id of a session or of a conversation, or a beginning that no other has.
func conversationID(ctx context.Context, g Commands, server cli.Client, typed string) (string, error) {
	if s, err := g.Session(ctx, typed); err == nil && (s.Conversation == "" || s.ForkAt != "") {
		return "", errors.New("this session has no conversation of its own yet; send it a prompt first")
	} else if err == nil {
		return s.Conversation, nil
	}
	typed = strings.TrimSpace(typed)
	if history.GetConversation.Call(ctx, server, history.InConversation{Conversation: typed}, nil) == nil &&
		typed != "" {
		return typed, nil
	}
	all, _, err := fromIndex(conversations(ctx, server), 0)
	all = slices.DeleteFunc(all, func(c history.Conversation) bool {
		return !strings.HasPrefix(strings.ToLower(c.ID), strings.ToLower(typed))
	})
	switch {
	case err != nil:
		return "", err
	case len(all) == 0 || typed == "":
		return "", fmt.Errorf("%.80q names no one session or conversation; `perch ls` and `perch history` list the ids",
			typed)
	case len(all) > 1:
		return "", fmt.Errorf("%d ids begin with %q, such as %s and %s; type more of it", len(all),
			typed, all[0].ID, all[1].ID)
	}
	return all[0].ID, nil
}

func (g Commands) Resume() *cobra.Command {
	cmd := &cobra.Command{Use: "resume ID",
		Short: "Go on with a session in this terminal, in the agent's own interface", Args: cli.Takes(1, 1),
		ValidArgsFunction: g.CompleteSessions(false)}
	printOnly := cmd.Flags().Bool("print", false, "park the agent and only print the command")
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		server, err := g.Client()
		if err != nil {
			return err
		}
		id, err := conversationID(cmd.Context(), g, server, args[0])
		if err != nil {
			return err
		}
		var command history.TerminalCommand
		if s, missing := g.Session(cmd.Context(), args[0]); missing == nil {
			err = history.SessionToTerminal.Call(cmd.Context(), server, s.In(), &command)
		} else {
			err = history.ConversationToTerminal.Call(cmd.Context(), server,
				history.InConversation{Conversation: id}, &command)
		}
		if err != nil {
			return err
		} else if *asJSON {
			return cli.PrintJSON(cmd, command)
		} else if *printOnly {
			cli.Say(cmd.OutOrStdout(), "%s", command.Line)
			return nil
		}
		err = os.Chdir(command.Dir)
		for _, entry := range append(command.Env, "PWD="+command.Dir) {
			if name, value, sets := strings.Cut(entry, "="); sets {
				err = errors.Join(err, os.Setenv(name, value))
			} else {
				err = errors.Join(err, os.Unsetenv(name))
			}
		}
		if err != nil {
			return err
		}
		return syscall.Exec(command.Program, append([]string{command.Program}, command.Args...), os.Environ())
	}
	return cmd
}

const (
	slashMark    = "description: Go on with this conversation on your phone, in perch"
	slashCommand = "---\n" + slashMark +
		"\nallowed-tools: Bash(%[1]s handoff:*)\ndisable-model-invocation: true\n---\n" +
		"!`%[1]s handoff --data %[2]s`\n\nRepeat the output above exactly, in a code block, and say nothing else.\n"
)

// installSlashCommand replaces only a file that it wrote.
func installSlashCommand(cmd *cobra.Command, data string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	path := filepath.Join(claude.New().(agents.AccountDriver).Home(os.Environ()).Dir, "commands", "perch.md")
	if old, err := os.ReadFile(path); err == nil && !strings.Contains(string(old), slashMark) {
		return fmt.Errorf("%s is a command of your own; move it away first", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(path, fmt.Appendf(nil, slashCommand, shell.Line(program), shell.Line(data)),
		0o600); err != nil {
		return err
	}
	cli.Say(cmd.OutOrStdout(),
		"Type /perch in Claude Code to hand its conversation over. To remove the command, delete %s.", path)
	return nil
}
