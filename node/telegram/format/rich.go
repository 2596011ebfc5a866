package format

import (
	"regexp"
	"strings"

	"github.com/go-telegram/bot/models"
)

var (
	// live matches an escape, a code span, and what would begin an image, a tag, a formula or a span of several lines.
	live        = regexp.MustCompile("\\\\.|``[^`](?:[^`]|`[^`])*``|`[^`]+`|!+\\[|[<$`]")
	punctuation = regexp.MustCompile("[\\\\`<$!*_~=|&#+\\[\\]-]")
	lineEnds    = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\v", "\n", "\f", "\n")
)

// Rich makes an agent's Markdown inert, since a rich message can hold buttons, and media that Telegram fetches. Only a
// code block keeps a tag or an image as it is, and each is moved to the margin, where no list or quote can end it
// early.
func Rich(markdown string) models.InputRichMessage {
	var out strings.Builder
	var open fence
	for line := range strings.Lines(lineEnds.Replace(markdown)) {
		was := open
		switch open = open.after(line); {
		case was != open:
			line = strings.TrimLeft(line, " \t")
		case open.mark != "":
			line = strings.TrimPrefix(line, open.indent())
		default:
			line = live.ReplaceAllStringFunc(line, inert)
		}
		out.WriteString(line)
	}
	return models.InputRichMessage{Markdown: out.String()}
}

// inert takes a match of live. A code span that holds markup becomes plain text, since a table's cell or a link's
// address may take one of its backticks.
func inert(found string) string {
	switch {
	case len(found) == 1:
		return `\` + found
	case found[0] == '!':
		return "["
	case found[0] == '`' && (strings.Contains(found, "<") || strings.Contains(found, "![")):
		return punctuation.ReplaceAllString(strings.Trim(found, "`"), `\$0`)
	}
	return found
}
