package provider

import (
	"perch/agents"
	"perch/agents/account"
)

// The APIs that a provider can speak.
const (
	Messages  = "messages"
	Responses = "responses"
)

// DefaultSlot is the model of a session that chooses none, and of each slot that is left out.
const DefaultSlot = "default"

// ProviderSettings are all of a provider but its name and key.
type ProviderSettings struct {
	API      string          `json:"api" maxLength:"40" doc:"messages (Anthropic's) or responses (OpenAI's)."`
	BaseURL  string          `json:"base_url" maxLength:"2048"`
	Models   []ProviderModel `json:"models" maxItems:"20"`
	Pictures bool            `json:"pictures,omitempty" doc:"Offer the model the Responses API's image tool."`
}

// ProviderModel fills one of Claude Code's model slots.
type ProviderModel struct {
	Slot   string `json:"slot" maxLength:"40" doc:"default, opus, sonnet or haiku."`
	Name   string `json:"name" maxLength:"200"`
	Window int64  `json:"window,omitempty" doc:"The most tokens that it takes. By default a preset's figure, or 128,000."`
}

// Provider is an account of Claude Code on which another model answers.
type Provider struct {
	Name string `json:"name"`
	ProviderSettings
	HasKey  bool            `json:"has_key" doc:"The key itself is never sent."`
	Problem *agents.Problem `json:"problem,omitempty" doc:"Set while its key is missing, as after a restore on another machine."`
}

// ProviderPreset is a start for a provider's settings.
type ProviderPreset struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	ProviderSettings
}

// Providers is all that the app shows of them.
type Providers struct {
	Providers []Provider       `json:"providers"`
	Presets   []ProviderPreset `json:"presets"`
}

// ProviderDraft is a provider as a person enters it.
type ProviderDraft struct {
	ProviderSettings
	Key *string `json:"key,omitempty" maxLength:"8192" doc:"Absent keeps the stored key. Empty is for a server that needs none."`
}

// NewProvider describes a provider to add.
type NewProvider struct {
	Name string `json:"name" maxLength:"100"`
	ProviderDraft
}

// ProviderTest says that each of a provider's models answered.
type ProviderTest struct {
	Models     []string `json:"models"`
	DurationMS int64    `json:"duration_ms"`
}

// endpoint is a stored provider.
type endpoint struct {
	name string
	ProviderSettings
	key string
	// keyMissing is set if a restore has brought it back without its key.
	keyMissing bool
}

func (e endpoint) describe() Provider {
	p := Provider{Name: e.name, ProviderSettings: e.ProviderSettings, HasKey: e.key != ""}
	if e.keyMissing {
		p.Problem = account.KeyMissing(e.name)
	}
	return p
}

// model finds a model by its slot or name, and gives the default for any other.
func (e endpoint) model(typed string) ProviderModel {
	for _, m := range e.Models {
		if m.Slot == typed || m.Name == typed {
			return m
		}
	}
	return e.Models[0]
}
