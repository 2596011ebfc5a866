package main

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

func jsonFlag(cmd *cobra.Command) *bool { return cmd.Flags().Bool("json", false, "print JSON") }

func printJSON(cmd *cobra.Command, value any) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(cmd.OutOrStdout(), printable(encoded.String()))
	return err
}

// say prints one line.
func say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, printable(fmt.Sprintf(format, args...)))
}

// printable keeps text from elsewhere from acting on the terminal.
func printable(text string) string { return terminal.Printable(text) }

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func sayProblem(w io.Writer, p status.TailnetProblem) {
	say(w, "Problem: %s\n  Remedy: %s", p.Detail, p.Remedy)
}

// printQR draws a URL for a phone's camera.
func printQR(w io.Writer, url string) {
	code, err := qrcode.New(url, qrcode.Low)
	if err != nil {
		return
	}
	format := "%s\n"
	if isTerminal(w) {
		format = "\x1b[97;40m%s\x1b[0m\n" // White on black, whatever the terminal's theme.
	}
	for line := range strings.Lines(code.ToSmallString(false)) {
		fmt.Fprintf(w, format, strings.TrimSuffix(line, "\n"))
	}
}
