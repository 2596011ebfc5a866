package agents

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxTitleRunes = 60

// Where a title came from that no person gave.
const (
	TitleFromPrompt = "prompt"
	TitleFromAgent  = "agent"
)

// TitleOffered is the agent's own name for the conversation. It replaces only a title that was taken from a prompt.
type TitleOffered struct {
	Title string `json:"title"`
}

func (*TitleOffered) Kind() string { return "title_offered" }

var (
	courtesy = regexp.MustCompile(`(?i)^(#+ |(hey|hi|hello|ok|okay|so),\s*|(please|(can|could|would) you|` +
		`i('d| would) like you to|i (want|need) you to|let's|help me),? )+`)
	sentenceEnd = regexp.MustCompile(`[\pL\d)"'` + "`" + `]{2}([.?!]) \p{Lu}`)
	clauseEnd   = regexp.MustCompile(`[,;:] | (so that|because|but|and then|and) `)
)

// Title is the name that a session gets from its first prompt: the first thing that it asks for.
func (p Prompt) Title() string {
	line, _, _ := strings.Cut(strings.TrimSpace(p.Text.Text), "\n")
	if line == "" && len(p.Attachments) > 0 {
		line = p.Attachments[0].Name
	}
	line = OneLine(Head(line, 1000))
	if rest := courtesy.ReplaceAllString(line, ""); rest != line && rest != "" {
		first, size := utf8.DecodeRuneInString(rest)
		line = string(unicode.ToUpper(first)) + strings.TrimSuffix(rest[size:], "?")
	}
	if end := sentenceEnd.FindStringSubmatchIndex(line); end != nil && strings.Count(line[:end[2]], " ") >= 2 {
		line = line[:end[2]]
	}
	if utf8.RuneCountInString(line) > maxTitleRunes {
		for _, end := range slices.Backward(clauseEnd.FindAllStringIndex(line, -1)) {
			if length := utf8.RuneCountInString(line[:end[0]]); length <= maxTitleRunes && length >= maxTitleRunes/3 {
				return line[:end[0]]
			}
		}
	}
	return Shorten(line, maxTitleRunes)
}
