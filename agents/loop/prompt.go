package loop

import (
	"fmt"
	"strings"
)

// prompt is the text of the next turn. The task comes first, so that it may be a slash command.
// The reader of Claude Code's transcripts knows a repeat by the words that follow the task.
func (r *record) prompt() string {
	text := fmt.Sprintf(
		"%s\n\nThis is turn %d of at most %d in a loop that gives you this same task each time, with nobody watching. "+
			"See what is already done, and take it further.", r.Task, r.Turns+1, r.MaxTurns)
	if r.Phrase != "" {
		text += fmt.Sprintf(
			" Only when the whole task is done, put the words %q on a line of their own in your last message.",
			r.Phrase)
	}
	if r.Check != "" {
		text += fmt.Sprintf(" The loop ends when the command `%s` succeeds.", r.Check)
	}
	if r.CheckSaid != "" {
		text += "\n\nAfter the last turn, that command " + r.CheckSaid
	}
	return text
}

// says reports whether the phrase is a line of the message, or a line's last sentence. One that is only mentioned, as
// in "not DONE yet", does not count.
func says(message, phrase string) bool {
	phrase = bare(phrase)
	if phrase == "" {
		return false
	}
	for line := range strings.Lines(message) {
		if before, ends := strings.CutSuffix(bare(line), phrase); ends {
			before = strings.TrimRight(before, " *_`")
			if before == "" || strings.HasSuffix(before, ".") || strings.HasSuffix(before, "!") {
				return true
			}
		}
	}
	return false
}

// bare drops letter case, spacing, and the Markdown and punctuation around a text.
func bare(text string) string {
	return strings.Trim(strings.Join(strings.Fields(strings.ToLower(text)), " "), " *_`#\"'“”.!-")
}
