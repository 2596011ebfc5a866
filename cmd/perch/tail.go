package main

import (
	"encoding/json"
	"io"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/node/terminal"
)

func newTailCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "tail ID", Short: "Print a session's last turns, and follow it while it works",
		Args:              takes(1, 1),
		ValidArgsFunction: g.completeSessions(false)}
	forever := cmd.Flags().BoolP("follow", "f", false, "keep following when it is idle or waits for you")
	asJSON := cmd.Flags().Bool("json", false, "print each event as a line of JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := g.session(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		transcript := terminal.Transcript{Session: s.ID, Whole: s.whole, Prose: out, Notes: out}
		defer transcript.EndLine()
		f := follower{
			delta: transcript.Delta,
			event: func(payload agents.Payload) error {
				transcript.Event(payload)
				return nil
			},
			state: func(now agents.Session) error {
				transcript.State(now)
				if now.Status != agents.StatusWorking && !*forever {
					return errDone
				}
				return nil
			},
		}
		if *asJSON {
			transcript.Prose, transcript.Notes, transcript.Whole = io.Discard, io.Discard, func(agents.Text) string {
				return ""
			}
			f.raw = func(e agents.Event) {
				line, _ := json.Marshal(e) // It was JSON a moment ago.
				say(out, "%s", line)
			}
		}
		return s.follow(cmd.Context(), 0, f)
	}
	return cmd
}
