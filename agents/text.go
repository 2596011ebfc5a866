package agents

import (
	"fmt"
	"regexp"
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

// PlainOutput is what a program printed, without colours or the lines that it wrote over.
func PlainOutput(printed string) string {
	printed = strings.ReplaceAll(escapes.ReplaceAllString(strings.ToValidUTF8(printed, ""), ""), "\r\n", "\n")
	return strings.TrimSpace(overwritten.ReplaceAllString(strings.TrimRight(printed, "\r"), ""))
}

var (
	escapes     = regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]`)
	overwritten = regexp.MustCompile(`(?m)^.*\r`)
)

// Fenced quotes text as a Markdown code block that nothing in it can end.
func Fenced(language, text string) string {
	longest := 2
	for _, ticks := range backticks.FindAllString(text, -1) {
		longest = max(longest, len(ticks))
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + text + "\n" + fence
}

var backticks = regexp.MustCompile("`+")

// Some names the first few of a list.
func Some(names []string) string {
	if len(names) <= 8 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:8], ", "), len(names)-8)
}
