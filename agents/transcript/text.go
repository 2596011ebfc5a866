package transcript

import (
	"regexp"
	"strings"

	"perch/agents"
)

var (
	// terminalCodes matches colour sequences whole, and every other control character but the tab and the line feed.
	terminalCodes = regexp.MustCompile(`\x1b\[[0-9;?]*[a-zA-Z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]`)
	markup        = regexp.MustCompile("[\\\\`*_\\[\\]<>&#~]")
	fenceLine     = regexp.MustCompile("(?m)^( {0,3})(```+|~~~+)(.*)$")
)

func plain(text string) string {
	return strings.TrimRight(terminalCodes.ReplaceAllString(text, ""), "\n")
}

// inline is text as one line that Markdown shows as it is.
func inline(text string) string {
	return markup.ReplaceAllString(strings.Join(strings.Fields(plain(text)), " "), `\$0`)
}

// fenced is text in a code block that nothing in it can end.
func fenced(language, text string) string {
	return agents.Fenced(language, plain(text))
}

// prose is an agent's own Markdown. A code block that it leaves open is closed, or it would swallow the rest.
func prose(text string) string {
	text = plain(text)
	var indent, open string
	for _, line := range fenceLine.FindAllStringSubmatch(text, -1) {
		if fence, rest := line[2], line[3]; open == "" && !strings.Contains(rest, "`") {
			indent, open = line[1], fence
		} else if strings.HasPrefix(fence, open) && strings.TrimSpace(rest) == "" {
			open = ""
		}
	}
	if open != "" {
		text += "\n" + indent + open
	}
	return text
}
