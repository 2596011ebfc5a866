package usage

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"perch/agents/archive"
)

func TestPrices(t *testing.T) {
	path := filepath.Join(t.TempDir(), "prices.txt")
	text := "\ufeffMine Input = $2, output=4 # ours\r\ngpt-5 input=1,5 output=2\r\n\r\nother input=1\r\nmine input=1 " +
		"output=1\r\ngpt-5.5 input=0 output=NaN\r\no3 input=0 output=0"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	p := loadPrices(path)
	if lines := regexp.MustCompile(`:\d+:`).FindAllString(strings.Join(p.mistakes, "\n"),
		-1); strings.Join(lines, "") != ":2::4::5::6:" || len(p.sources) != 3 {
		t.Errorf("mistakes %q, sources %v", p.mistakes, p.sources)
	}
	if list := parsePrices("", listPrices); len(list.mistakes) > 0 {
		t.Error(list.mistakes)
	}
	for _, c := range []struct {
		model            string
		prompt, unpriced int64
		usd              float64
	}{
		{"claude-opus-5-5", 0, 0, 4 + 20 + 0.2 + 5 + 8},
		{"us.anthropic.claude-haiku-4-5-20251001-v1:0", 0, 0, 1 + 5 + 0.1 + 1.25 + 2},
		{"claude-haiku-5-5", 100_000, 0, 0.935},
		{"claude-haiku-5-5", 104_000, 0, 4.675},
		{"claude-opus-5-9", 0, 5e6, 0},
		{"claude-opus-5-5:fast", 0, 5e6, 0},
		{"openai/gpt-5", 0, 2e6, 11.375},
		{"mine", 0, 3e6, 6},
		{"o3", 0, 3e6, 0},
	} {
		if usd, unpriced := p.cost(c.model, c.prompt,
			archive.Tokens{
				Input: 1e6, Output: 1e6, CacheRead: 1e6, CacheWrite: 1e6, CacheWrite1h: 1e6,
			}); math.Abs(usd-c.usd) > 1e-9 ||
			unpriced != c.unpriced {
			t.Errorf("%+v: got $%v and %d unpriced", c, usd, unpriced)
		}
	}
}

func FuzzParsers(f *testing.F) {
	f.Add("source 2026-01-01 A list\nm above=4000 input=1 output=2")
	f.Add(`{"type":"assistant","timestamp":"2026-01-01T00:00:00Z","message":{"id":"a","usage":{"input_tokens":1}}}`)
	f.Add(`{"type":"token_usage_record","payload":{"usage":{"input_tokens":1}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, c := range append(countAll(text, &archive.Reading{}), archive.Call{Tokens: archive.Tokens{Input: 1}}) {
			if usd, _ := parsePrices("", text).cost("m", 8000, c.Tokens); math.IsNaN(usd) || plausible(c) && usd < 0 {
				t.Errorf("%+v costs %v", c, usd)
			}
		}
	})
}
