package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"perch/agents"
)

// PromptText joins words, or reads standard input for a lone dash.
func PromptText(cmd *cobra.Command, words []string) (string, error) {
	text := strings.Join(words, " ")
	if len(words) == 0 && IsTerminal(os.Stdin) {
		return "", fmt.Errorf("the prompt is missing; usage: %s", cmd.UseLine())
	}
	if len(words) == 0 || text == "-" {
		// Twice the limit allows for CRLF, and still ends an endless input.
		const most = 2*agents.MaxPromptBytes + 8
		content, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), most))
		if err != nil {
			return "", err
		} else if len(content) == most {
			return "", errors.New(
				"the prompt is over the limit of 1 MiB; leave the text in a file, and name that in the prompt")
		}
		text = strings.TrimRight(strings.ReplaceAll(strings.TrimPrefix(string(content), "\ufeff"), "\r\n", "\n"), "\n")
	}
	if !utf8.ValidString(text) {
		return "",
			errors.New("the prompt is not UTF-8 text; convert it, or leave it in a file and name that in the prompt")
	}
	return text, nil
}
