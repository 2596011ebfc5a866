package provider

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"perch/agents"
)

const (
	defaultWindow = 128_000
	// minWindow leaves some room beside Claude Code's own instructions and tools.
	minWindow = 32_000
	maxWindow = 100_000_000
)

func slots() []string { return []string{DefaultSlot, "opus", "sonnet", "haiku"} }

// Presets lists the usual providers.
func Presets() []ProviderPreset {
	preset := func(name, title, api, baseURL string, models ...ProviderModel) ProviderPreset {
		return ProviderPreset{
			name, title, ProviderSettings{API: api, BaseURL: baseURL, Models: append([]ProviderModel{}, models...)},
		}
	}
	return []ProviderPreset{
		preset("openai", "OpenAI", Responses, "https://api.openai.com/v1",
			ProviderModel{DefaultSlot, "gpt-5.5", 272_000}, ProviderModel{"haiku", "gpt-5.4-mini", 272_000}),
		preset("xai", "xAI", Responses, "https://api.x.ai/v1", ProviderModel{DefaultSlot, "grok-4", 256_000}),
		preset("kimi", "Kimi", Messages, "https://api.moonshot.ai/anthropic",
			ProviderModel{DefaultSlot, "kimi-k3", 256_000}),
		preset("ollama", "Ollama", Messages, "http://127.0.0.1:11434"),
		preset("llama.cpp", "llama.cpp", Messages, "http://127.0.0.1:8080"),
	}
}

// clean checks a draft and lays it over what is stored, if anything is.
func clean(draft ProviderDraft, stored endpoint) (e endpoint, err error) {
	if e, err = cleanServer(draft, stored); err == nil {
		e.Models, err = cleanModels(e.Models)
	}
	return e, err
}

// cleanServer is clean for all but the models.
func cleanServer(draft ProviderDraft, stored endpoint) (e endpoint, err error) {
	e = endpoint{name: stored.name, ProviderSettings: draft.ProviderSettings, key: stored.key}
	e.keyMissing = stored.keyMissing && draft.Key == nil
	e.API = strings.ToLower(trim(e.API))
	if e.API != Messages && e.API != Responses {
		return e, agents.Problemf(agents.CodeInvalid, "%.40q is not an API that perch speaks.", e.API).
			WithRemedy("Use messages for Anthropic's, or responses for OpenAI's.")
	}
	if e.Pictures && e.API != Responses {
		return e, agents.Problemf(agents.CodeInvalid, "Only the Responses API has an image tool.").
			WithRemedy("Switch pictures off.")
	}
	if e.BaseURL, err = cleanURL(e.BaseURL, e.API); err != nil {
		return e, err
	}
	if draft.Key != nil {
		e.key = trim(*draft.Key)
		if strings.ContainsFunc(e.key, func(r rune) bool { return r <= ' ' || r > '~' }) {
			return e, agents.Problemf(agents.CodeInvalid,
				"The key has a space, a line break or a character that is not ASCII.").WithRemedy("Give the key alone.")
		}
	} else if e.key != "" && origin(e.BaseURL) != origin(stored.BaseURL) {
		return e, agents.Problemf(agents.CodeInvalid, "A stored key is never sent to another server.").
			WithRemedy("Give the key again with the new address.")
	}
	return e, nil
}

func origin(address string) string { return strings.Join(strings.SplitN(address, "/", 4)[:3], "/") }

// cleanURL takes a base or a whole endpoint. Claude Code adds /v1/messages to a base, and the translator /responses.
func cleanURL(typed, api string) (string, error) {
	u, err := url.Parse(trim(typed))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return "", agents.Problemf(agents.CodeInvalid, "The base URL is not an http or https address.").
			WithRemedy("Write it as https://example.com/v1.")
	}
	if u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", agents.Problemf(agents.CodeInvalid, "The base URL may have no password, query or fragment.").
			WithRemedy("Give the key by itself.")
	}
	path := strings.TrimSuffix(strings.TrimRight(u.EscapedPath(), "/"), "/"+api)
	if api == Messages {
		path = strings.TrimSuffix(path, "/v1")
	} else if path == "" {
		path = "/v1"
	}
	return u.Scheme + "://" + strings.ToLower(u.Host) + path, nil
}

func cleanModels(typed []ProviderModel) ([]ProviderModel, error) {
	var models []ProviderModel
	for _, m := range typed {
		m.Slot, m.Name = cmp.Or(strings.ToLower(trim(m.Slot)), DefaultSlot), trim(m.Name)
		m.Window = cmp.Or(m.Window, usualWindow(m.Name))
		switch {
		case !slices.Contains(slots(), m.Slot):
			return nil, agents.Problemf(agents.CodeInvalid, "There is no model slot %.40q.", m.Slot).
				WithRemedy("Use one of: " + strings.Join(slots(), ", ") + ".")
		case m.Name == "":
			continue
		case strings.ContainsFunc(m.Name, unfitForName):
			return nil, agents.Problemf(agents.CodeInvalid, "The model %.80q has a space in its name.", m.Name).
				WithRemedy("Give the name that the provider's API takes.")
		case slices.ContainsFunc(models, func(other ProviderModel) bool { return other.Slot == m.Slot }):
			return nil, agents.Problemf(agents.CodeInvalid, "The %s slot has two models.", m.Slot).
				WithRemedy("Give each slot once.")
		case m.Window < minWindow || m.Window > maxWindow:
			return nil, agents.Problemf(agents.CodeInvalid, "Claude Code cannot work in a window of %d tokens.",
				m.Window).WithRemedy(fmt.Sprintf("Give from %d to %d.", minWindow, maxWindow))
		}
		models = append(models, m)
	}
	slices.SortFunc(models, func(a, b ProviderModel) int {
		return slices.Index(slots(), a.Slot) - slices.Index(slots(), b.Slot)
	})
	if len(models) == 0 || models[0].Slot != DefaultSlot {
		return nil, agents.Problemf(agents.CodeInvalid, "A provider needs a default model.").
			WithRemedy("Name one, as the provider's API does.")
	}
	return models, nil
}

func unfitForName(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }

func usualWindow(name string) int64 {
	for _, preset := range Presets() {
		for _, m := range preset.Models {
			if m.Name == name {
				return m.Window
			}
		}
	}
	return defaultWindow
}

func trim(typed string) string {
	return strings.TrimFunc(typed, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
}
