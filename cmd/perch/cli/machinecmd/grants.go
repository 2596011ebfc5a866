package machinecmd

import (
	"fmt"
	"os/user"
	"strings"

	"github.com/spf13/cobra"

	"perch/cmd/perch/cli"
	"perch/node/host"
)

func newGrantCommand() *cobra.Command {
	names := []string{host.GrantLid, host.GrantPowerOff}
	cmd := &cobra.Command{
		Use: "grant [lid | power-off]", Short: "Print, add or remove the privileges for the lid and for powering off",
		Args: cli.Takes(0, 2), ValidArgs: names,
	}
	add := cmd.Flags().Bool("add", false, "add it, through sudo")
	remove := cmd.Flags().Bool("remove", false, "remove it, through sudo")
	cmd.MarkFlagsMutuallyExclusive("add", "remove")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 && *add {
			return fmt.Errorf("name the grant to add: %s", strings.Join(names, " or "))
		} else if len(args) == 0 {
			args = names
		}
		grants, err := findGrants(args)
		if err != nil {
			return err
		} else if *add {
			return addGrants(cmd, grants)
		}
		for _, grant := range grants {
			if !*remove {
				printGrant(cmd, grant)
			} else if err := grant.Remove(cmd.Context()); err != nil {
				return fmt.Errorf("%s was not removed: %w", grant.Path, err)
			}
		}
		return nil
	}
	return cmd
}

func findGrants(names []string) (grants []host.Grant, err error) {
	for _, name := range names {
		me, err := user.Current()
		if err != nil {
			return nil, err
		}
		grant, err := host.ThisSystem().Grant(name, me.Username)
		if err != nil {
			return nil, err
		}
		grants = append(grants, grant)
	}
	return grants, nil
}

func printGrant(cmd *cobra.Command, grant host.Grant) {
	cli.Say(cmd.OutOrStdout(), "The grant %s lets this machine %s. It is the file %s:\n\n%s", grant.Name, grant.Purpose,
		grant.Path, grant.Content)
}

func addGrants(cmd *cobra.Command, grants []host.Grant) error {
	for _, grant := range grants {
		printGrant(cmd, grant)
		if err := grant.Add(cmd.Context()); err != nil {
			return fmt.Errorf("the grant %s was not added: %w; have an administrator write that file", grant.Name, err)
		}
		cli.Say(cmd.OutOrStdout(),
			"It is added. Switch it on with `perch host`, or in the app. `perch host grant %s --remove` takes it away.",
			grant.Name)
	}
	return nil
}
