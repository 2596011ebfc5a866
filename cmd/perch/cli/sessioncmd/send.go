package sessioncmd

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/agents/eventlog"
	"perch/cmd/perch/cli"
	"perch/node/api"
	"perch/node/terminal"
)

func (g Commands) Send() *cobra.Command {
	cmd := &cobra.Command{Use: "send ID TEXT...", Short: "Send a prompt to a session", Args: cli.Takes(1, math.MaxInt),
		Long: "Send a prompt to a session. With no TEXT, or with -, the prompt is " +
			"read from standard input.",
		ValidArgsFunction: g.CompleteSessions(false)}
	wait := cmd.Flags().Bool("wait", false, "print the reply, and fail unless the turn completes")
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := g.Session(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		text, err := cli.PromptText(cmd, args[1:])
		if err != nil {
			return err
		}
		var reply agents.Reply
		request := api.SendPromptRequest{Command: s.Command(), Body: agents.NewPrompt{Text: text}}
		if err := api.SendPrompt.Call(cmd.Context(), s.Patient(), request, &reply); err != nil {
			return err
		}
		if *wait {
			return awaitReply(cmd, s, reply.Prompt.ID, *asJSON)
		} else if *asJSON {
			return cli.PrintJSON(cmd, reply)
		}
		return nil
	}
	return cmd
}

// turnReply is what `send --wait --json` prints.
type turnReply struct {
	Text string `json:"text"`
	*agents.TurnEnded
}

// awaitReply follows the session from before the prompt was sent to the end of its turn.
func awaitReply(cmd *cobra.Command, s cli.Session, prompt string, asJSON bool) error {
	transcript := terminal.Transcript{
		Session: s.ID, Whole: s.Whole, Prose: cmd.OutOrStdout(), Notes: cmd.ErrOrStderr(), ReplyOnly: true,
	}
	defer transcript.EndLine()
	turn := promptTurn{prompt: prompt}
	var said []string
	err := s.Follow(cmd.Context(), s.Seq, cli.Follower{
		Event: func(payload agents.Payload) error {
			if m, ok := payload.(*agents.Message); ok && turn.started && asJSON {
				if !m.Thinking && m.Parent == "" {
					said = append(said, s.Whole(m.Text))
				}
			} else if turn.started {
				transcript.Event(payload)
			}
			return turn.advance(payload)
		},
		Delta: func(d eventlog.Delta) {
			if turn.started && !asJSON {
				transcript.Delta(d)
			}
		},
		State: func(now agents.Session) error {
			if err := turn.stuck(now); err != nil {
				return err
			}
			transcript.State(now)
			return nil
		},
	})
	if err == nil && asJSON {
		err = cli.PrintJSON(cmd, turnReply{strings.Join(said, "\n"), turn.ended})
	}
	if err == nil && turn.ended.Outcome != agents.OutcomeCompleted {
		return errors.New(terminal.Ending(turn.ended))
	}
	return err
}

// promptTurn finds the turn of one prompt among a session's events.
type promptTurn struct {
	prompt          string
	queued, started bool
	ended           *agents.TurnEnded
}

func (t *promptTurn) advance(payload agents.Payload) error {
	switch e := payload.(type) {
	case *agents.PromptQueued:
		t.queued = t.queued || e.Prompt.ID == t.prompt
	case *agents.TurnStarted:
		t.started = e.Prompt != nil && e.Prompt.ID == t.prompt
	case *agents.PromptSteered:
		t.started = t.started || e.Prompt.ID == t.prompt
	case *agents.PromptsRemoved:
		if slices.Contains(e.IDs, t.prompt) {
			return errors.New("the prompt was taken off the queue before it ran")
		}
	case *agents.TurnEnded:
		if t.started {
			t.ended = e
			return cli.ErrDone
		}
	}
	return nil
}

// stuck reports trouble that holds the prompt back. Other pauses lift by themselves.
func (t *promptTurn) stuck(now agents.Session) error {
	for _, pause := range now.Pauses {
		if t.queued && !t.started && pause.Owner == agents.PauseTrouble {
			return fmt.Errorf(
				"%w\nThe prompt stays queued: the next one sent runs both, and `perch stop %s` takes it back",
				&pause.Problem, terminal.ShortID(now.ID))
		}
	}
	return nil
}
