package machinecmd

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"perch/agents/feature"
	"perch/agents/provider"
	"perch/cmd/perch/cli"
)

type providerCLI struct{ Commands }

func (g Commands) Provider() *cobra.Command {
	p := &providerCLI{g}
	cmd := &cobra.Command{
		Use: "provider", Aliases: []string{"providers"}, Short: "Have other models answer inside Claude Code",
	}
	cmd.AddCommand(p.add(), p.set(), p.list(), p.models(),
		&cobra.Command{Use: "test NAME", Short: "Ask each of a provider's models for a few tokens", Args: cli.Takes(1,
			1), RunE: p.test},
		&cobra.Command{Use: "remove NAME", Aliases: []string{"rm"}, Short: "Remove a provider and its key",
			Args: cli.Takes(1, 1), PostRun: g.WarnOfSchedules, RunE: func(cmd *cobra.Command, args []string) error {
				return provider.RemoveProvider.Call(cmd.Context(), p, provider.InProvider{Name: args[0]}, nil)
			}})
	return cmd
}

func (p *providerCLI) add() *cobra.Command {
	cmd := &cobra.Command{Use: "add NAME", Short: "Add a provider, with its key on standard input",
		Args: cli.Takes(1, 1),
		Example: "  perch provider add gpt --preset openai < key.txt\n" +
			"  perch provider add local --api messages --base-url http://127.0.0.1:11434 --model " +
			"qwen3-coder < /dev/null"}
	preset := cmd.Flags().String("preset", "", "start from a `preset`: openai, xai, kimi, ollama or llama.cpp")
	apply := providerFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		settings, err := presetNamed(*preset)
		if err != nil {
			return err
		}
		request := provider.NewProvider{Name: args[0]}
		request.ProviderSettings = apply(settings)
		if request.API == "" || request.BaseURL == "" || len(request.Models) == 0 {
			return fmt.Errorf("give --api, --base-url and --model, or a --preset that has them; see `%s --help`",
				cmd.CommandPath())
		}
		if request.Key, err = readKey(cmd); err != nil {
			return err
		}
		var added provider.Provider
		if err := provider.AddProvider.Call(cmd.Context(), p,
			provider.AddProviderRequest{Body: request}, &added); err != nil {
			return err
		}
		cli.Say(cmd.OutOrStdout(),
			"Added %q. Check it with `perch provider test %[1]q`, and use it with `perch new DIR --account %[1]q`.",
			added.Name)
		return nil
	}
	return cmd
}

func (p *providerCLI) set() *cobra.Command {
	cmd := &cobra.Command{
		Use: "set NAME", Short: "Change a provider; --model SLOT= empties a slot", Args: cli.Takes(1, 1),
	}
	newKey := cmd.Flags().Bool("key", false, "read a new key from standard input")
	apply := providerFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		stored, err := p.find(cmd, args[0])
		draft := provider.ProviderDraft{ProviderSettings: apply(stored.ProviderSettings)}
		if err == nil && *newKey {
			draft.Key, err = readKey(cmd)
		}
		if err != nil {
			return err
		}
		var request provider.ChangeProviderRequest
		request.Name, request.Body.ProviderDraft = stored.Name, draft
		return provider.ChangeProvider.Call(cmd.Context(), p, request, nil)
	}
	return cmd
}

func (p *providerCLI) test(cmd *cobra.Command, args []string) error {
	stored, err := p.find(cmd, args[0])
	if err != nil {
		return err
	}
	var result provider.ProviderTest
	draft := provider.NewProvider{
		Name: stored.Name, ProviderDraft: provider.ProviderDraft{ProviderSettings: stored.ProviderSettings},
	}
	if err := provider.TestProvider.Call(cmd.Context(), p, feature.Body[provider.NewProvider]{Body: draft},
		&result); err != nil {
		return err
	}
	cli.Say(cmd.OutOrStdout(), "%s answered in %d ms.", strings.Join(result.Models, " and "), result.DurationMS)
	return nil
}

func (p *providerCLI) find(cmd *cobra.Command, typed string) (provider.Provider, error) {
	var list provider.Providers
	if err := provider.ListProviders.Call(cmd.Context(), p, struct{}{}, &list); err != nil {
		return provider.Provider{}, err
	}
	for _, one := range list.Providers {
		if strings.EqualFold(one.Name, strings.Join(strings.Fields(typed), " ")) {
			return one, nil
		}
	}
	return provider.Provider{}, fmt.Errorf("there is no provider %q; see `perch provider list`", typed)
}

func (p *providerCLI) list() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List the providers", Args: cobra.NoArgs}
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var list provider.Providers
		if err := provider.ListProviders.Call(cmd.Context(), p, struct{}{}, &list); err != nil {
			return err
		} else if *asJSON {
			return cli.PrintJSON(cmd, list)
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		cli.Say(table, "NAME\tAPI\tBASE URL\tKEY\tPICTURES\tMODELS")
		yes := map[bool]string{true: "yes", false: "no"}
		for _, one := range list.Providers {
			var models []string
			for _, m := range one.Models {
				models = append(models, fmt.Sprintf("%s=%s (%dk)", m.Slot, m.Name, m.Window/1000))
			}
			key := yes[one.HasKey]
			if one.Problem != nil {
				key = "missing"
				defer cli.Say(cmd.OutOrStdout(), "%s %s", one.Problem.Detail, one.Problem.Remedy)
			}
			cli.Say(table, "%s\t%s\t%s\t%s\t%s\t%s", one.Name, one.API, one.BaseURL, key, yes[one.Pictures],
				strings.Join(models, ", "))
		}
		return table.Flush()
	}
	return cmd
}
