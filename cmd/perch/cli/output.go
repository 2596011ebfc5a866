package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/skip2/go-qrcode"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"perch/node/status"
	"perch/node/terminal"
)

func JSONFlag(cmd *cobra.Command) *bool { return cmd.Flags().Bool("json", false, "print JSON") }

func PrintJSON(cmd *cobra.Command, value any) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(cmd.OutOrStdout(), Printable(encoded.String()))
	return err
}

// ExitStatus ends the process with that status, and says nothing more.
type ExitStatus int

func (s ExitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// Say prints one line.
func Say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, Printable(fmt.Sprintf(format, args...)))
}

// Printable keeps text from elsewhere from acting on the terminal.
func Printable(text string) string { return terminal.Printable(text) }

func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func SayProblem(w io.Writer, p status.TailnetProblem) {
	Say(w, "Problem: %s\n  Remedy: %s", p.Detail, p.Remedy)
}

// PrintQR draws a URL for a phone's camera.
func PrintQR(w io.Writer, url string) {
	code, err := qrcode.New(url, qrcode.Low)
	if err != nil {
		return
	}
	format := "%s\n"
	if IsTerminal(w) {
		format = "\x1b[97;40m%s\x1b[0m\n" // White on black, whatever the terminal's theme.
	}
	for line := range strings.Lines(code.ToSmallString(false)) {
		fmt.Fprintf(w, format, strings.TrimSuffix(line, "\n"))
	}
}

func FromHome(path string) string {
	home, err := os.UserHomeDir()
	if rest, inside := strings.CutPrefix(path+"/", home+"/"); err == nil && inside {
		return strings.TrimSuffix("~/"+rest, "/")
	}
	return path
}
