package agents

import (
	"slices"
	"strings"
)

// Provider is what a driver knows of an account on which another vendor's models answer. It holds no secret.
type Provider struct {
	Name   string          `json:"name"`
	Models []ProvidedModel `json:"models"` // the default first
}

// ProvidedModel stands in one of the agent's model slots. Its ID is the slot, and its Title the provider's name for it.
type ProvidedModel struct {
	Model
	Price *Price `json:"price,omitempty"`
}

// Price is dollars for a million tokens.
type Price struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cache_read"`
	CacheWrite float64 `json:"cache_write"`
}

// Model finds a model by its slot or its name. It gives the default if there is none.
func (p *Provider) Model(typed string) (model ProvidedModel, found bool) {
	i := slices.IndexFunc(p.Models, func(m ProvidedModel) bool {
		return strings.EqualFold(m.ID, typed) || strings.EqualFold(m.Title, typed)
	})
	return p.Models[max(0, i)], i >= 0
}

// Choices are its models as a catalog lists them.
func (p *Provider) Choices() (models []Model) {
	for _, m := range p.Models {
		models = append(models, m.Model)
	}
	return models
}

// Cost is nil unless each model that was used has a price.
func (p *Provider) Cost(usage []Usage) *float64 {
	var usd float64
	for _, used := range usage {
		model, found := p.Model(used.Model)
		if !found || model.Price == nil {
			return nil
		}
		price := model.Price
		usd += (price.Input*float64(used.Input) + price.Output*float64(used.Output) +
			price.CacheRead*float64(used.CacheRead) + price.CacheWrite*float64(used.CacheWrite)) / 1e6
	}
	return &usd
}
