package usage

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const maxCatalogue = 64 << 20

// PriceFiles are where prices come from, besides the built-in list. Either may be missing.
type PriceFiles struct {
	// Own is the person's file, which outranks all others.
	Own string
	// Catalogue is the list of models that OpenCode keeps up to date. It prices what the built-in list lacks.
	Catalogue string
}

// CataloguePath is where OpenCode keeps its list for this user.
func CataloguePath() string {
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	return filepath.Join(cache, "opencode", "models.json")
}

type listedCost struct {
	Input, Output *float64
	CacheRead     *float64 `json:"cache_read"`
	CacheWrite    *float64 `json:"cache_write"`
	Tiers         []listedCost
	Tier          struct {
		Type string
		Size int64
	}
}

func (c listedCost) rate() rate {
	r := rate{}
	for i, price := range []*float64{c.Input, c.Output, c.CacheRead, c.CacheWrite} {
		if price != nil && *price >= 0 && *price <= 1e9 {
			r[tiers()[i]] = *price
		}
	}
	return r
}

// load is all the prices that are known now.
func (f PriceFiles) load() prices {
	all := loadPrices(f.Own)
	info, err := os.Stat(f.Catalogue)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxCatalogue {
		return all
	}
	var vendors map[string]struct {
		Models map[string]struct{ Cost listedCost }
	}
	text, _ := os.ReadFile(f.Catalogue)
	_ = json.Unmarshal(text, &vendors) // The file is another program's. What cannot be read stays unpriced.
	known := len(all.models)
	// Only a model's maker gives its list price.
	for _, vendor := range []string{"anthropic", "openai", "xai", "moonshotai"} {
		for name, model := range vendors[vendor].Models {
			name = strings.ToLower(name)
			base := model.Cost.rate()
			if all.ratesOf(name) != nil || base["input"] == 0 {
				continue
			}
			all.models[name] = map[int64]rate{0: base}
			for _, long := range model.Cost.Tiers {
				if long.Tier.Type == "context" && long.Tier.Size > 0 {
					all.models[name][long.Tier.Size] = long.rate()
				}
			}
		}
	}
	if len(all.models) > known {
		all.sources = append(all.sources,
			PriceSource{"OpenCode's list of models", info.ModTime().Format(time.DateOnly)})
	}
	return all
}
