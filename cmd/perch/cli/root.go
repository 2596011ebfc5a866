// Package cli is what all commands share: the command tree, flags, output, and the typed client.
package cli

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"perch/agents"
	"perch/node/update"
)

// Env is what every command works with. It calls the server that runs on its data folder.
type Env struct {
	// Data is set before a command runs.
	Data Path
	// On names another machine, to which calls go through this one.
	On      string
	Build   update.Build
	Drivers []agents.Driver // the built-in ones
}

// Root returns the command tree. Each method of a group that takes nothing and returns a command adds one, so a new
// command needs no entry in a list.
func Root(g *Env, groups ...any) *cobra.Command {
	root := &cobra.Command{
		Use:   "perch",
		Short: "Drive this machine's coding agents from your phone, over your tailnet",
		Long: "Drive this machine's coding agents from your phone, over your tailnet.\n\n" +
			"Every flag can also be set as PERCH_<FLAG>, such as PERCH_LOCAL_PORT.",
		Version:       g.Build.Version,
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if err := flagsFromEnv(cmd.Flags()); err != nil {
				return err
			} else if g.On = strings.TrimSpace(g.On); g.On != "" && actsHere(cmd) {
				return fmt.Errorf("`%s` works on this machine's own files; run it on %s itself", cmd.CommandPath(),
					g.On)
			} else if g.Data != "" {
				return nil
			}
			return g.Data.Set(g.defaultData())
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.PersistentFlags().Var(&g.Data, "data",
		"the folder with this machine's identity and sessions (default ~/.perch)")
	root.PersistentFlags().StringVar(&g.On, "on", "",
		"the `machine` of the fleet to run the command on, through this one's node")
	for _, group := range groups {
		for _, method := range reflect.ValueOf(group).Methods() {
			if command, ok := method.Interface().(func() *cobra.Command); ok {
				root.AddCommand(command())
			}
		}
	}
	return root
}

// actsHere reports whether a command does more than call the server.
func actsHere(cmd *cobra.Command) bool {
	words := strings.Fields(cmd.CommandPath())
	return len(words) > 1 && slices.Contains([]string{
		"serve", "install", "uninstall", "login", "open", "logs", "update", "backup", "backups", "restore", "import",
		"handoff", "resume", "account", "host",
	}, words[1])
}

// Folder is a typed path as its machine should get it. One in this machine's home folder is meant in the other's.
func (g *Env) Folder(path Path) string {
	if g.On != "" {
		return FromHome(string(path))
	}
	return string(path)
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
