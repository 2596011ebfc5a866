package agents

import (
	"strings"
	"unicode/utf8"
)

// OneLine joins the words of a text with single spaces.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Shorten cuts text at a word where it can, and marks the cut.
func Shorten(text string, runes int) string {
	all := []rune(Head(text, 4*runes+4))
	if len(all) <= runes {
		return text
	}
	kept := string(all[:runes])
	if space := strings.LastIndexByte(kept, ' '); space > len(kept)/2 {
		kept = kept[:space]
	}
	return kept + "…"
}

// Head is the first limit bytes of text at most, cut between characters, and holds no reference to the rest.
func Head(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return strings.Clone(text[:limit])
}
