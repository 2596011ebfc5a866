package machinecmd

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"tailscale.com/util/dnsname"

	"perch/cmd/perch/cli"
	"perch/node/install"
	"perch/node/status"
)

// ownInstance is the install that this binary is, or would become: a build of another channel stays apart by default.
func (g Commands) ownInstance() (install.Instance, error) {
	program, _ := cli.ThisProgram()
	if instance, ok := install.Of(program); ok {
		return instance, nil
	} else if channel := g.Build.Channel; channel != cli.StableChannel {
		return install.Load(channel)
	}
	return install.Load("")
}

// chooseInstance applies --instance and --data, and points g at the instance's folder.
func chooseInstance(cmd *cobra.Command, g Commands) (instance install.Instance, err error) {
	if name := cmd.Flag("instance"); name.Changed {
		instance, err = install.Load(name.Value.String())
	} else {
		instance, err = g.ownInstance()
	}
	if cmd.Flag("data").Changed && instance.Data != string(g.Data) {
		instance.Data, instance.OwnsData = string(g.Data), false
	}
	g.Data = cli.Path(instance.Data)
	return instance, err
}

func (g Commands) Install() *cobra.Command {
	cmd := &cobra.Command{Use: "install", Short: "Install this binary as a service, or upgrade in place",
		Args: cobra.NoArgs,
		Long: "Install this binary in ~/.local/bin, join the tailnet with the key in TS_AUTHKEY, " +
			"and start a service.\n\n" +
			"The flags of `perch serve` are kept for the service. Run it again to upgrade, or to change one of them."}
	var flags cli.ServeFlags
	serving := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	flags.Register(serving)
	cmd.Flags().AddFlagSet(serving)
	cmd.Flags().String("instance", "", "the `name` of a second install, which shares nothing with the first")
	noService := cmd.Flags().Bool("no-service", false, "set up no service, and print the command to run")
	env := cmd.Flags().StringArray("env", nil,
		"a `variable` for the service and its agents: NAME=VALUE, NAME for its value here, or NAME= "+
			"to remove it; repeatable")
	granted := cmd.Flags().StringSlice("grant", nil,
		"print a `privilege` and add it through sudo: lid or power-off; repeatable")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		grants, err := findGrants(*granted)
		if err != nil {
			return err
		}
		instance, err := chooseInstance(cmd, g)
		if err != nil {
			return err
		}
		if err := mergeFlags(&instance, serving, &flags); err != nil {
			return err
		}
		installer := install.Installer{Instance: instance, Version: g.Build.Version, Database: g.Database(),
			NoService: *noService, HoldFor: flags.HoldFor, Tailnet: flags.Tailnet(), Status: g.serverStatus,
			Say: func(format string, args ...any) { cli.Say(cmd.OutOrStdout(), format, args...) }}
		if installer.Source, err = cli.ThisProgram(); err != nil {
			return err
		}
		if err := installer.Inherit(g.Drivers, *env); err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		result, err := installer.Run(ctx)
		if err != nil {
			return err
		} else if len(*env) > 0 && result.Service == "" {
			installer.Say("--env reaches only a service. Export those variables where you start perch.")
		}
		reportInstall(ctx, cmd.OutOrStdout(), g, installer.Instance, result)
		if len(grants) == 0 {
			installer.Say(
				"Working with the lid shut and powering off when too hot each need a grant. " +
					"`perch host grant` prints them, and --grant adds one.")
		}
		return addGrants(cmd, grants)
	}
	return cmd
}

func (g Commands) serverStatus(ctx context.Context) (version string, tailnet status.Tailnet, err error) {
	server, err := g.Client()
	if err != nil {
		return "", tailnet, err
	}
	machine, err := server.Machine(ctx)
	return machine.Version, machine.Tailnet, err
}

// mergeFlags fills the flags that were left out from the instance, and then the instance from the flags. The name and
// the port are always kept: a new name is a new address, and the phone would lose the installed app.
func mergeFlags(instance *install.Instance, set *pflag.FlagSet, flags *cli.ServeFlags) (err error) {
	if url := os.Getenv("TS_CONTROL_URL"); url != "" {
		instance.Flags["control-url"] = url
	}
	defaults := map[string]string{"hostname": flags.Hostname, "local-port": strconv.Itoa(flags.LocalPort)}
	if instance.Name != "" {
		defaults["hostname"] = dnsname.SanitizeLabel(instance.Title() + strings.TrimPrefix(flags.Hostname, "perch"))
		defaults["local-port"] = instance.FreePort(flags.LocalPort)
	}
	set.VisitAll(func(f *pflag.Flag) {
		value, ok := instance.Flags[f.Name]
		if !ok {
			value, ok = defaults[f.Name]
		}
		if ok && !f.Changed && err == nil {
			err = set.Set(f.Name, value)
		}
	})
	if err != nil {
		return fmt.Errorf("a saved setting is not valid: %w; give that flag again", err)
	} else if err := flags.Clean(); err != nil {
		return err
	}
	clear(instance.Flags)
	set.VisitAll(func(f *pflag.Flag) {
		value := f.Value.String()
		if list, ok := f.Value.(pflag.SliceValue); ok {
			value = strings.Join(list.GetSlice(), ",")
		}
		if f.Changed && value != "" && f.Name != "authkey-file" {
			instance.Flags[f.Name] = value
		}
	})
	return nil
}

func (g Commands) Uninstall() *cobra.Command {
	cmd := &cobra.Command{
		Use: "uninstall", Short: "Stop perch and its agents, and remove the service and the binary", Args: cobra.NoArgs,
	}
	cmd.Flags().String("instance", "", "the `name` of the install to remove")
	purge := cmd.Flags().Bool("purge", false, "also delete the sessions and the tailnet identity")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		instance, err := chooseInstance(cmd, g)
		if err != nil {
			return err
		}
		found, err := instance.Uninstall(cmd.Context(), *purge)
		switch out := cmd.OutOrStdout(); {
		case err != nil:
			return err
		case !found:
			cli.Say(out, "%s is not installed.", instance.Title())
		case *purge:
			cli.Say(out,
				"%s and its data are removed. "+
					"If it had joined a tailnet, remove the machine in the Tailscale admin console.", instance.Title())
		default:
			cli.Say(out,
				"%s is removed and its agents are stopped. "+
					"Its data is kept in %s, and a new install carries on from there.", instance.Title(), instance.Data)
		}
		return nil
	}
	return cmd
}
