// Package format fits an agent's text into Telegram's messages: within their limits, and with inert markup.
package format

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// Limit bounds a message. Telegram counts characters, of which a text never has more than bytes.
type Limit struct{ Bytes, Lines int }

var (
	PlainLimit = Limit{Bytes: 4096}
	// RichLimit stays within 32,768 characters after escaping, and within 500 blocks.
	RichLimit = Limit{Bytes: 16000, Lines: 240}
)

// maxFence is the longest opening line of a code block that is repeated in the next message.
const maxFence = 60

// Split returns a text's first message and what is left. It breaks at a paragraph, line or word where it can. Under a
// limit of lines the text is Markdown, and a code block that is cut is closed and opened again.
func Split(text string, l Limit) (head, rest string) {
	text = strings.TrimLeft(strings.TrimRight(text, " \t\r\n"), "\r\n")
	end := min(len(text), l.Bytes)
	for i, lines := 0, 0; i < end && l.Lines > 0; i++ {
		if text[i] == '\n' {
			lines++
			if lines == l.Lines {
				end = i + 1
			}
		}
	}
	if end == len(text) {
		return text, ""
	}
	for back := 1; back < utf8.UTFMax && !utf8.RuneStart(text[end]); back++ {
		end--
	}
	for _, gap := range []string{"\n\n", "\n", " "} {
		if i := strings.LastIndex(text[:end], gap); i > end/2 {
			end = i + len(gap)
			break
		}
	}
	head, rest = text[:end], text[end:]
	if strings.TrimSpace(head) == "" {
		return Split(rest, l)
	}
	var open fence
	for line := range strings.Lines(head) {
		open = open.after(line)
	}
	if l.Lines > 0 && open.mark != "" && len(open.line) <= maxFence && len(head) > 2*maxFence {
		return strings.TrimSuffix(head, "\n") + "\n" + open.mark, open.line + "\n" + rest
	}
	return head, rest
}

// fence is an open code block, or none.
type fence struct{ mark, line string }

var fenceLine = regexp.MustCompile("^[ \t]*(?:(```+)([^`]*)|(~~~+)(.*))$")

func (f fence) indent() string { return strings.TrimSuffix(f.line, strings.TrimLeft(f.line, " \t")) }

func (f fence) after(line string) fence {
	line = strings.TrimRight(line, " \t\r\n")
	match := fenceLine.FindStringSubmatch(line)
	switch {
	case match == nil:
	case f.mark == "":
		return fence{match[1] + match[3], line}
	case strings.HasPrefix(line, f.indent()+"    "): // It is part of the code.
	case match[2]+match[4] == "" && strings.HasPrefix(match[1]+match[3], f.mark):
		return fence{}
	}
	return f
}
