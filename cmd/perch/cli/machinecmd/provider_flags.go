package machinecmd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"perch/agents/provider"
	"perch/cmd/perch/cli"
)

// providerFlags declares the flags for a provider's settings, and returns what lays them over others.
func providerFlags(cmd *cobra.Command) func(provider.ProviderSettings) provider.ProviderSettings {
	flags := cmd.Flags()
	api := flags.String("api", "", "the `API` that it speaks: responses (OpenAI's) or messages (Anthropic's)")
	baseURL := flags.String("base-url", "", "its `address`, such as https://api.openai.com/v1")
	models := flags.StringArray("model", nil,
		"the default `model`, or SLOT=MODEL for opus, sonnet or haiku; may be repeated")
	window := flags.Int64("window", 0, "the context window in `tokens`, of the models given here or else of all")
	pictures := flags.Bool("pictures", false, "let the model draw with the provider's image tool")
	return func(settings provider.ProviderSettings) provider.ProviderSettings {
		if flags.Changed("api") {
			settings.API = *api
		}
		if flags.Changed("base-url") {
			settings.BaseURL = *baseURL
		}
		if flags.Changed("pictures") {
			settings.Pictures = *pictures
		}
		given := []provider.ProviderModel{}
		for _, entry := range *models {
			slot, name, slotted := strings.Cut(entry, "=")
			if !slotted {
				slot, name = provider.DefaultSlot, entry
			}
			slot = strings.ToLower(strings.TrimSpace(slot))
			settings.Models = slices.DeleteFunc(settings.Models, func(m provider.ProviderModel) bool {
				return m.Slot == slot
			})
			given = append(given, provider.ProviderModel{Slot: slot, Name: name, Window: *window})
		}
		if len(given) == 0 && *window != 0 {
			for i := range settings.Models {
				settings.Models[i].Window = *window
			}
		}
		settings.Models = append(given, settings.Models...)
		return settings
	}
}

func presetNamed(typed string) (provider.ProviderSettings, error) {
	var names []string
	for _, preset := range provider.Presets() {
		if strings.EqualFold(preset.Name, strings.TrimSpace(typed)) {
			return preset.ProviderSettings, nil
		}
		names = append(names, preset.Name)
	}
	if typed == "" {
		return provider.ProviderSettings{}, nil
	}
	return provider.ProviderSettings{}, fmt.Errorf("there is no preset %q; use one of %s", typed,
		strings.Join(names, ", "))
}

func readKey(cmd *cobra.Command) (*string, error) {
	return readSecret(cmd, "API key (empty for none): ")
}

// readSecret takes a key from standard input, so that it is in no process list and no shell history.
func readSecret(cmd *cobra.Command, prompt string) (*string, error) {
	const maxKey = 8192
	if cli.IsTerminal(os.Stdin) {
		fmt.Fprint(cmd.ErrOrStderr(), prompt)
		key, err := term.ReadPassword(int(os.Stdin.Fd()))
		fmt.Fprintln(cmd.ErrOrStderr())
		return new(string(key)), err
	}
	key, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), maxKey+1))
	if len(key) > maxKey {
		return nil, errors.New("standard input is over 8 KiB; give the key alone")
	}
	return new(string(key)), err
}
