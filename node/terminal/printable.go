// Package terminal shows sessions on a terminal, where text from an agent must stay text.
package terminal

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Printable spells out whatever would act on a terminal or change the direction of text, as \u001b. That is JSON's
// spelling too, so JSON keeps its meaning.
func Printable(text string) string { return spellOut(strings.ReplaceAll(text, "\r\n", "\n"), acts) }

// Exact is Printable for text that a person must judge, such as a command. It also spells out what is invisible.
func Exact(text string) string {
	return spellOut(text, func(r rune) bool {
		return acts(r) ||
			unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) ||
			r != ' ' && unicode.Is(unicode.Zs, r)
	})
}

// Cell is Printable for one line of at most limit characters.
func Cell(text string, limit int) string {
	runes := []rune(Printable(strings.Join(strings.Fields(text), " ")))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}

func acts(r rune) bool {
	if r < unicode.MaxASCII {
		return r < ' ' && r != '\n' && r != '\t'
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func spellOut(text string, hidden func(rune) bool) string {
	var b strings.Builder
	b.Grow(len(text))
	for _, r := range text {
		if !hidden(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}
