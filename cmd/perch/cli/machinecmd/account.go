package machinecmd

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/agents/account"
	"perch/agents/feature"
	"perch/cmd/perch/cli"
)

// accountCLI is the state that the account commands share.
type accountCLI struct {
	Commands
	agent string
}

func (g Commands) Account() *cobra.Command {
	a := &accountCLI{Commands: g}
	cmd := &cobra.Command{
		Use: "account", Aliases: []string{"accounts"}, Short: "Manage the agents' accounts, and see their quota",
	}
	named := []*cobra.Command{a.add(), a.set(),
		{Use: "login NAME", Short: "Run the agent's own login for an account, in this terminal", Args: cli.Takes(1, 1),
			RunE: func(cmd *cobra.Command, args []string) error {
				return a.login(cmd, args[0])
			}},
		{Use: "remove NAME", Aliases: []string{"rm"}, Short: "Remove an account, and its folder if perch made that",
			Args: cli.Takes(1, 1), PostRun: g.WarnOfSchedules, RunE: func(cmd *cobra.Command, args []string) error {
				return account.RemoveAccount.Call(cmd.Context(), a, a.named(args[0]), nil)
			}},
	}
	for _, sub := range named {
		sub.PreRun = func(*cobra.Command, []string) { a.agent = agents.NameOf(g.Drivers, a.agent) }
		sub.Flags().StringVar(&a.agent, "agent", g.Drivers[0].Info().Name, "the agent's `name`")
	}
	cmd.AddCommand(append(named, a.list(), a.failover())...)
	return cmd
}

func (a *accountCLI) named(name string) account.InAccount {
	return account.InAccount{Agent: a.agent, Name: name}
}

// launchFlags declares the flags for an account's program and variables, and returns their reader.
func launchFlags(cmd *cobra.Command) func() (account.AccountChanges, error) {
	bin := cmd.Flags().String("bin", "", "a `program` in place of the agent's usual one")
	entries := cmd.Flags().StringArray("env", nil,
		"a `variable` as NAME=VALUE, or as NAME to take its value from this shell; may be repeated")
	return func() (changes account.AccountChanges, err error) {
		if strings.Contains(*bin, "/") && !strings.HasPrefix(*bin, "~/") {
			*bin, err = filepath.Abs(*bin)
		}
		if cmd.Flags().Changed("bin") {
			changes.Bin = bin
		}
		changes.Env = map[string]string{}
		for _, entry := range *entries {
			name, value, given := strings.Cut(entry, "=")
			if !given {
				value = os.Getenv(name)
				if value == "" {
					return changes, errors.New(
						"--env names a variable that this shell does not export; export it, or write NAME=VALUE")
				}
			}
			changes.Env[name] = value
		}
		return changes, err
	}
}

func (a *accountCLI) add() *cobra.Command {
	cmd := &cobra.Command{Use: "add NAME", Short: "Add an account, and sign it in with the agent's own login",
		Args: cli.Takes(1, 1),
		Example: "  perch account add work\n  perch account add team --agent codex\n  perch account add metered " +
			"--env ANTHROPIC_API_KEY"}
	var dir cli.Path
	cmd.Flags().Var(&dir, "dir", "an existing config folder; perch makes one if left out")
	noLogin := cmd.Flags().Bool("no-login", false, "do not run the login")
	launch := launchFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		changes, err := launch()
		if err != nil {
			return err
		}
		request := account.NewAccount{Agent: a.agent, Name: args[0], Dir: string(dir), Env: changes.Env}
		if changes.Bin != nil {
			request.Bin = *changes.Bin
		}
		var added account.Account
		if err := account.AddAccount.Call(cmd.Context(), a,
			account.AddAccountRequest{Body: request}, &added); err != nil {
			return err
		}
		cli.Say(cmd.OutOrStdout(), "Added %q, with the config folder %s.", added.Name, added.Dir)
		if *noLogin || len(changes.Env) > 0 && added.SignedIn == nil || added.SignedIn != nil && *added.SignedIn {
			return nil
		}
		return a.login(cmd, added.Name)
	}
	return cmd
}

func (a *accountCLI) set() *cobra.Command {
	cmd := &cobra.Command{
		Use: "set NAME", Short: "Change an account's program or variables; --env NAME= removes one",
		Args: cli.Takes(1, 1),
	}
	launch := launchFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		changes, err := launch()
		if err != nil {
			return err
		}
		return account.ChangeAccount.Call(cmd.Context(), a,
			account.ChangeAccountRequest{InAccount: a.named(args[0]), Body: changes}, nil)
	}
	return cmd
}

// login hands the terminal to the vendor's command, so perch sees nothing of the sign-in.
func (a *accountCLI) login(cmd *cobra.Command, name string) error {
	var login account.TerminalLogin
	if err := account.GetTerminalLogin.Call(cmd.Context(), a, a.named(name), &login); err != nil {
		return err
	}
	vendor := exec.CommandContext(cmd.Context(), login.Path, login.Args...)
	vendor.Stdin, vendor.Stdout, vendor.Stderr = os.Stdin, os.Stdout, os.Stderr
	vendor.Env = agents.LayOver(os.Environ(), login.Env)
	// Ctrl-C ends the vendor's command, and leaves this one to clean up.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	scratch, err := login.Stage.Open()
	if err != nil {
		return err
	}
	defer scratch.Close()
	vendor.Env = scratch.Environ(vendor.Env)
	if err = vendor.Run(); err == nil {
		err = scratch.Commit(cmd.Context(), login.Path, vendor.Env)
	}
	if err != nil {
		return fmt.Errorf("the login failed (%w); try again with `perch account login %q --agent %s`", err, name,
			a.agent)
	}
	return account.CheckAccounts.Call(cmd.Context(), a, struct{}{}, nil)
}

func (a *accountCLI) failover() *cobra.Command {
	return &cobra.Command{Use: "failover on|off", Short: "Move a session to another account when its quota is spent",
		Args: cli.Takes(1, 1), ValidArgs: []string{"on", "off"},
		RunE: func(cmd *cobra.Command, args []string) error {
			word := strings.ToLower(strings.TrimSpace(args[0]))
			if word != "on" && word != "off" {
				return fmt.Errorf("usage: %s", cmd.UseLine())
			}
			return account.ConfigureAccounts.Call(cmd.Context(), a,
				feature.Body[account.AccountSettings]{Body: account.AccountSettings{Failover: word == "on"}}, nil)
		}}
}
