package checkoutcmd

import (
	"bytes"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"perch/agents/feature"
	"perch/agents/files"
	"perch/cmd/perch/cli"
)

func (g Commands) Cat() *cobra.Command {
	cmd := &cobra.Command{Use: "cat ID PATH", Short: "Print a file from a session's folders",
		Long: "Print a file from a session's folders. A relative path starts at its working folder.\n" +
			"A pipe or a file gets the exact bytes. A terminal gets text only, with control characters spelled out.",
		Args: cli.Takes(2, 2), ValidArgsFunction: g.CompleteSessions(false)}
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := g.Session(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		if *asJSON {
			var view files.FileView
			request := files.ViewRequest{InSession: s.In(), Path: args[1]}
			if err := files.View.Call(cmd.Context(), s.Server, request, &view); err != nil {
				return err
			}
			return cli.PrintJSON(cmd, view)
		}
		type sink struct{ io.Writer }
		download := func(to io.Writer) error {
			return feature.Endpoint[files.PathRequest, sink](files.Content).
				Call(cmd.Context(), s.Server, files.PathRequest{InSession: s.In(), Path: args[1]}, &sink{to})
		}
		if !cli.IsTerminal(cmd.OutOrStdout()) {
			return download(cmd.OutOrStdout())
		}
		screen := &harmless{out: cmd.OutOrStdout()}
		if err := download(screen); err != nil {
			return err
		}
		return screen.flush(len(screen.held))
	}
	return cmd
}

var errBinary = errors.New("this is a binary file; send it to a file or a pipe, as in `perch cat ID PATH > copy`")

// harmless passes text to a terminal in whole lines, since a write may end inside a character or a line's end.
type harmless struct {
	out   io.Writer
	held  []byte
	begun bool
}

func (h *harmless) Write(data []byte) (int, error) {
	if !h.begun && files.Binary(data) {
		return 0, errBinary
	}
	h.held, h.begun = append(h.held, data...), true
	end := bytes.LastIndexByte(data, '\n')
	if end < 0 {
		return len(data), nil
	}
	return len(data), h.flush(len(h.held) - len(data) + end + 1)
}

func (h *harmless) flush(end int) error {
	_, err := io.WriteString(h.out, cli.Printable(string(bytes.ToValidUTF8(h.held[:end], []byte("\ufffd")))))
	h.held = h.held[end:]
	return err
}
