package fulltext

import (
	"strings"
	"testing"
)

func FuzzATextIsFoundByItsOwnPhrases(f *testing.F) {
	for _, seed := range []string{`say "foo-bar`, "Straße İstanbul ｆｕｌｌ ½", "한국어で検索 🙂\xff", "a* OR (b:c)"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, phrase := range Phrases(text) {
			if strings.ContainsAny(phrase, `"*:^()-ABNOR`) {
				t.Errorf("%q has an operator", phrase)
			}
			if _, match, _ := Excerpt(text, phrase); match == "" && !strings.Contains(text, "\ufeff") {
				t.Errorf("%q is not found in %q", phrase, text)
			}
		}
	})
}
