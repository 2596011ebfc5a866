package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// globals are the flags that every command takes.
type globals struct {
	data pathFlag
}

func newRootCommand() *cobra.Command {
	g := &globals{}
	root := &cobra.Command{
		Use:   "perch",
		Short: "Drive this machine's coding agents from your phone, over your tailnet",
		Long: "Drive this machine's coding agents from your phone, over your tailnet.\n\n" +
			"Every flag can also be set as PERCH_<FLAG>, such as PERCH_LOCAL_PORT.",
		Version:       buildVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if err := flagsFromEnv(cmd.Flags()); err != nil || g.data != "" {
				return err
			}
			return g.data.Set(defaultData())
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.PersistentFlags().Var(&g.data, "data",
		"the folder with this machine's identity and sessions (default ~/.perch)")
	root.AddCommand(
		newServeCommand(g),
		newStatusCommand(g),
		newLoginCommand(g),
		newOpenCommand(g),
		newVersionCommand(),
	)
	for _, commands := range []func(*globals) []*cobra.Command{
		clientCommands,
		dataCommands,
		installCommands,
		accountCommands,
		providerCommands,
		keyCommands,
		historyCommands,
		gitCommands,
		usageCommands,
		unattendedCommands,
		lanCommands,
		sharesCommands,
		driverCommands,
	} {
		root.AddCommand(commands(g)...)
	}
	return root
}

// flagsFromEnv fills each flag that the command line leaves out from PERCH_<FLAG>.
func flagsFromEnv(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(f *pflag.Flag) {
		name := "PERCH_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if value := strings.TrimSpace(os.Getenv(name)); value != "" && !f.Changed {
			if invalid := flags.Set(f.Name, value); invalid != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", name, invalid))
			}
		}
	})
	return err
}

// pathFlag is an absolute path. It expands ~, which a shell leaves alone in
// --flag=~/x and a service manager always does.
type pathFlag string

func (p *pathFlag) String() string { return string(*p) }
func (*pathFlag) Type() string     { return "path" }

func (p *pathFlag) Set(path string) error {
	switch path = strings.TrimSpace(path); {
	case path == "":
		return errors.New("the path is empty")
	case path == "~" || strings.HasPrefix(path, "~/"):
		home, err := os.UserHomeDir()
		if err != nil {
			return fmt.Errorf("cannot expand %s: %w; give the whole path", path, err)
		}
		path = home + path[1:]
	case path[0] == '~':
		return errors.New("~ stands only for your own home; give the whole path")
	}
	path, err := filepath.Abs(path)
	*p = pathFlag(path)
	return err
}
