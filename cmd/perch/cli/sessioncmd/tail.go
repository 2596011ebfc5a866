package sessioncmd

import (
	"encoding/json"
	"io"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/cmd/perch/cli"
	"perch/node/terminal"
)

func (g Commands) Tail() *cobra.Command {
	cmd := &cobra.Command{Use: "tail ID", Short: "Print a session's last turns, and follow it while it works",
		Args:              cli.Takes(1, 1),
		ValidArgsFunction: g.CompleteSessions(false)}
	forever := cmd.Flags().BoolP("follow", "f", false, "keep following when it is idle or waits for you")
	asJSON := cmd.Flags().Bool("json", false, "print each event as a line of JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := g.Session(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		transcript := terminal.Transcript{Session: s.ID, Whole: s.Whole, Prose: out, Notes: out}
		defer transcript.EndLine()
		f := cli.Follower{
			Delta: transcript.Delta,
			Event: func(payload agents.Payload) error {
				transcript.Event(payload)
				return nil
			},
			State: func(now agents.Session) error {
				transcript.State(now)
				if now.Status != agents.StatusWorking && !*forever {
					return cli.ErrDone
				}
				return nil
			},
		}
		if *asJSON {
			transcript.Prose, transcript.Notes, transcript.Whole = io.Discard, io.Discard, func(agents.Text) string {
				return ""
			}
			f.Raw = func(e agents.Event) {
				line, _ := json.Marshal(e) // It was JSON a moment ago.
				cli.Say(out, "%s", line)
			}
		}
		return s.Follow(cmd.Context(), 0, f)
	}
	return cmd
}
