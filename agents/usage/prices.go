package usage

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"perch/agents/archive"
)

//go:embed prices.txt
var listPrices string

const maxPriceFile = 1 << 20

// PriceSource says where prices come from.
type PriceSource struct {
	Name string `json:"name"`
	Date string `json:"date"`
}

// rate is dollars for a million tokens, by the names in tiers. A tier that it lacks is unpriced.
type rate map[string]float64

type prices struct {
	models   map[string]map[int64]rate // by the size of prompt above which the rate applies
	sources  []PriceSource
	mistakes []string
	own      map[string]map[int64]rate // those of models that the person gave
}

func tiers() []string {
	return []string{"input", "output", "cache_read", "cache_write", "cache_write_1h"}
}

// loadPrices lays a person's file over the list prices.
func loadPrices(path string) prices {
	all := parsePrices("prices.txt", listPrices)
	info, err := os.Stat(path)
	var text []byte
	if errors.Is(err, fs.ErrNotExist) {
		return all
	} else if err == nil && (!info.Mode().IsRegular() || info.Size() > maxPriceFile) {
		err = errors.New("it must be a file of at most 1 MiB")
	} else if err == nil {
		text, err = os.ReadFile(path)
	}
	if err != nil {
		all.mistakes = append(all.mistakes, fmt.Sprintf("%s: %v", path, err))
		return all
	}
	own := parsePrices(path, string(text))
	maps.Copy(all.models, own.models)
	if len(own.sources) == 0 && len(own.models) > 0 {
		own.sources = []PriceSource{{path, info.ModTime().Format(time.DateOnly)}}
	}
	return prices{all.models, append(all.sources, own.sources...), own.mistakes, own.models}
}

var (
	assignment = regexp.MustCompile(`\s*=\s*`)
	// decoration is what agents and clouds add to a model's name.
	decoration = regexp.MustCompile(`^(\w+\.)?anthropic\.|([-@]\d{8}|-\d{4}-\d\d-\d\d)?(-v\d+:\d+)?$`)
)

// parsePrices passes over a line with a mistake, and reports it.
func parsePrices(name, text string) prices {
	p := prices{models: map[string]map[int64]rate{}, mistakes: []string{}}
	text = strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(text)
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(assignment.ReplaceAllString(line, "=")); len(words) > 0 {
			if err := p.add(words); err != nil && len(p.mistakes) < 100 {
				p.mistakes = append(p.mistakes, fmt.Sprintf("%s:%d: %v", name, i+1, err))
			}
		}
	}
	return p
}

func (p *prices) add(words []string) error {
	model, r := strings.ToLower(words[0]), rate{}
	if model == "source" {
		if len(words) > 2 {
			if _, err := time.Parse(time.DateOnly, words[1]); err == nil {
				p.sources = append(p.sources, PriceSource{strings.Join(words[2:], " "), words[1]})
				return nil
			}
		}
		return errors.New("write source, a date such as 2026-01-31, and a name")
	}
	for _, word := range words[1:] {
		key, value, _ := strings.Cut(strings.ToLower(word), "=")
		number, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSuffix(value, ","), "$"), 64)
		if _, twice := r[key]; twice {
			return fmt.Errorf("%s is given twice", key)
		} else if key != "above" && !slices.Contains(tiers(), key) {
			return fmt.Errorf("%.40q is none of %s and above", key, strings.Join(tiers(), ", "))
		} else if err != nil || !(number >= 0 && number <= 1e9) {
			return fmt.Errorf("%s needs a number such as 2.5, not %.40q", key, value)
		}
		r[key] = number
	}
	_, input := r["input"]
	_, output := r["output"]
	above := int64(r["above"])
	if !input || !output || strings.Contains(model, "=") {
		return errors.New("write a model, then at least input= and output=")
	} else if above%promptStep != 0 {
		return fmt.Errorf("above must be a multiple of %d", promptStep)
	} else if p.models[model][above] != nil {
		return fmt.Errorf("%.80s has a price on an earlier line", model)
	} else if p.models[model] == nil {
		p.models[model] = map[int64]rate{}
	}
	p.models[model][above] = r
	return nil
}

// ratesOf never gives a model its neighbour's rates.
func (p prices) ratesOf(model string) map[int64]rate {
	model = strings.ToLower(model)
	if rates := p.models[model]; rates != nil {
		return rates
	}
	return p.models[decoration.ReplaceAllString(model[strings.LastIndexByte(model, '/')+1:], "")]
}

// cost prices the tokens of calls with prompts of one size.
func (p prices) cost(model string, prompt int64, used archive.Tokens) (usd float64, unpriced int64) {
	rates := p.ratesOf(model)
	var from int64
	for above := range rates {
		if above < prompt {
			from = max(from, above)
		}
	}
	for i, count := range used.Counts() {
		if price, known := rates[from][tiers()[i]]; known {
			usd += price * float64(*count) / 1e6
		} else {
			unpriced += *count
		}
	}
	return usd, unpriced
}
