package machinecmd

import (
	"strings"

	"github.com/spf13/cobra"

	"perch/agents/feature"
	"perch/agents/forge"
	"perch/cmd/perch/cli"
)

func (g Commands) Forge() *cobra.Command {
	group := &cobra.Command{Use: "forge", Short: "List, connect or disconnect GitHub, Gitea and Forgejo",
		Args: cobra.NoArgs}
	asJSON := cli.JSONFlag(group)
	group.RunE = func(cmd *cobra.Command, _ []string) error {
		var list forge.ConnectionList
		if err := forge.ListForges.Call(cmd.Context(), g, struct{}{}, &list); err != nil {
			return err
		} else if *asJSON {
			return cli.PrintJSON(cmd, list.Forges)
		} else if len(list.Forges) == 0 {
			cli.Say(cmd.ErrOrStderr(), "No forge is connected. `perch forge add` connects one.")
		}
		for _, c := range list.Forges {
			cli.Say(cmd.OutOrStdout(), "%s  %s, as %s", c.Host, c.Kind, c.User)
		}
		return nil
	}
	group.AddCommand(addForge(g), &cobra.Command{
		Use: "remove HOST", Short: "Forget a forge and its token", Args: cli.Takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return forge.DisconnectForge.Call(cmd.Context(), g, forge.OnForge{Host: strings.TrimSpace(args[0])}, nil)
		},
	})
	return group
}

func addForge(g Commands) *cobra.Command {
	cmd := &cobra.Command{Use: "add [URL]",
		Short: "Connect a forge, GitHub by default, with a token from standard input",
		Args:  cli.Takes(0, 1)}
	kind := cmd.Flags().String("kind", "", "github or gitea, as a `word`; gitea for any address but github.com")
	fromGH := cmd.Flags().Bool("gh", false, "take the token from gh whenever it is needed")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request := forge.NewConnection{URL: strings.Join(args, ""), Kind: strings.ToLower(strings.TrimSpace(*kind))}
		if *fromGH {
			request.Kind = forge.GitHub
		} else if token, err := readSecret(cmd, "Token: "); err != nil {
			return err
		} else {
			request.Token = *token
		}
		var c forge.Connection
		if err := forge.ConnectForge.Call(cmd.Context(), g, feature.Body[forge.NewConnection]{Body: request},
			&c); err != nil {
			return err
		}
		cli.Say(cmd.OutOrStdout(), "Connected to %s as %s.", c.Host, c.User)
		return nil
	}
	return cmd
}
