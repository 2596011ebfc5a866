package usage

import (
	"perch/agents"
	"perch/agents/archive"
)

// Price is a model's rate for a short prompt, or nil. Cached tokens with no rate of their own count as input.
func (f PriceFiles) Price(model string) *agents.Price {
	all := f.load()
	rate := func(million archive.Tokens, otherwise float64) float64 {
		if usd, unpriced := all.cost(model, 1, million); unpriced == 0 {
			return usd
		}
		return otherwise
	}
	input := rate(archive.Tokens{Input: 1e6}, -1)
	if input < 0 {
		return nil
	}
	return &agents.Price{
		Input: input, Output: rate(archive.Tokens{Output: 1e6}, 0),
		CacheRead:  rate(archive.Tokens{CacheRead: 1e6}, input),
		CacheWrite: rate(archive.Tokens{CacheWrite: 1e6}, input),
	}
}
