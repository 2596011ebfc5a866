package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/account"
)

const (
	maxModelList = 16 << 20
	maxOffered   = 2000
)

// OfferedModel is a model that a provider lists.
type OfferedModel struct {
	Name   string `json:"name"`
	Window int64  `json:"window,omitempty" doc:"Absent if the provider does not say."`
}

// OfferedModels is what a provider serves today.
type OfferedModels struct {
	Models []OfferedModel `json:"models" nullable:"false"`
}

// Offered asks a draft's server for its models, and stores nothing. It takes the key as Test does.
func (s *Service) Offered(ctx context.Context, draft NewProvider) (OfferedModels, error) {
	stored, _ := s.find(ctx, draft.Name) // A new provider has nothing stored.
	e, err := cleanServer(draft.ProviderDraft, stored)
	if err != nil {
		return OfferedModels{}, err
	}
	if e.keyMissing {
		return OfferedModels{}, account.KeyMissing(e.name)
	}
	e.name = e.BaseURL
	ctx, cancel := context.WithTimeout(ctx, probeWithin)
	defer cancel()
	models, f := s.translator.offered(ctx, e)
	if f != nil {
		return OfferedModels{}, agents.Problemf(agents.CodeInvalid, "The provider did not list its models. %s",
			f.message).WithRemedy("Check the key and the base URL, or type a model's name from its documentation.")
	}
	return OfferedModels{models}, nil
}

func (t *translator) offered(ctx context.Context, e endpoint) ([]OfferedModel, *failure) {
	if e.API == Responses {
		return t.listAt(ctx, e, e.BaseURL+"/models")
	}
	models, f := t.listAt(ctx, e, e.BaseURL+"/v1/models")
	// A server that has the Messages API as a second one lists its models with the first.
	if base, second := strings.CutSuffix(e.BaseURL, "/anthropic"); f != nil && second && base != "https:/" &&
		base != "http:/" {
		return t.listAt(ctx, e, base+"/v1/models")
	}
	return models, f
}

func (t *translator) listAt(ctx context.Context, e endpoint, url string) (models []OfferedModel, _ *failure) {
	reply, f := t.send(ctx, e, http.MethodGet, url, nil)
	if f != nil {
		return nil, f
	}
	defer reply.Body.Close()
	var list struct {
		Data []struct {
			ID     string
			Length int64 `json:"context_length"`
			Input  int64 `json:"max_input_tokens"`
		}
	}
	// A field of another type leaves the names readable, and no names at all is refused below.
	_ = json.NewDecoder(io.LimitReader(reply.Body, maxModelList)).Decode(&list)
	for _, m := range list.Data[:min(len(list.Data), maxOffered)] {
		if len(m.ID) <= 200 && m.ID != "" && !strings.ContainsFunc(m.ID, unfitForName) {
			models = append(models, OfferedModel{m.ID, max(0, cmp.Or(m.Input, m.Length))})
		}
	}
	if len(models) == 0 {
		return nil, passing("Its reply names no model.")
	}
	slices.SortFunc(models, func(a, b OfferedModel) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(models, func(a, b OfferedModel) bool { return a.Name == b.Name }), nil
}

// insteadOf is the remedy for a model that the provider does not list. It is empty if it does, or lists none.
func (t *translator) insteadOf(ctx context.Context, e endpoint, model string) string {
	models, _ := t.offered(ctx, e)
	var names []string
	for _, m := range models {
		names = append(names, m.Name)
	}
	if len(names) == 0 || slices.Contains(names, model) {
		return ""
	}
	return "The provider does not list that model. Its models include " +
		strings.Join(names[:min(len(names), 12)], ", ") + "."
}
