package sessioncmd

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/cmd/perch/cli"
	"perch/node/api"
	"perch/node/terminal"
)

func (g Commands) Approve() *cobra.Command {
	cmd := &cobra.Command{
		Use: "approve ID [ASK]", Short: "Allow a tool call, accept a plan, trust a folder or answer a question",
	}
	always := cmd.Flags().Bool("always", false, "also allow such calls from now on, in this session")
	everywhere := cmd.Flags().Bool("always-in-project", false, "as --always, for every session of the project")
	typed := cmd.Flags().StringArray("answer", nil,
		"a choice or your own `text`, once for each question; commas between several choices")
	return answering(g, cmd, func(ask agents.Ask) (agents.Answer, error) {
		answer := agents.Answer{Allow: true, Always: *always || *everywhere, Project: *everywhere}
		switch {
		case answer.Always && ask.Type != agents.AskTool:
			return answer, errors.New("--always is only for a tool call")
		case len(*typed) > 0 && len(ask.Questions) == 0:
			return answer, errors.New("--answer is only for a question")
		case len(*typed) != len(ask.Questions):
			return answer, fmt.Errorf("give --answer once for each question, here %d in all", len(ask.Questions))
		}
		for i, question := range ask.Questions {
			answer.Answers = append(answer.Answers, chosen(question, (*typed)[i]))
		}
		return answer, nil
	})
}

func (g Commands) Deny() *cobra.Command {
	cmd := &cobra.Command{Use: "deny ID [ASK]", Short: "Turn down what a session asks for"}
	reason := cmd.Flags().String("reason", "", "`text` that tells the model why, or what to do instead")
	return answering(g, cmd, func(agents.Ask) (agents.Answer, error) { return agents.Answer{Reason: *reason}, nil })
}

// answering completes a command that decides one ask, and prints what it decided.
func answering(g Commands, cmd *cobra.Command, decide func(agents.Ask) (agents.Answer, error)) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = cli.Takes(1, 2), g.CompleteSessions(true)
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := g.Session(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		ask, err := openAsk(s, args[1:])
		if err != nil {
			return err
		}
		described := terminal.Describe(ask, s.Whole)
		answer, err := decide(ask)
		if err != nil {
			return fmt.Errorf("%w; the ask is %s", err, described)
		}
		var reply agents.Reply
		if err := api.AnswerAsk.Call(cmd.Context(), s.Patient(),
			api.AnswerAskRequest{Command: s.Command(), Ask: ask.ID, Body: answer}, &reply); err != nil {
			return err
		} else if *asJSON {
			return cli.PrintJSON(cmd, reply)
		}
		cli.Say(cmd.OutOrStdout(), "%s: %s", terminal.Verdict(answer), described)
		return nil
	}
	return cmd
}

// openAsk is the ask that is named, or else the only one. It never guesses among several.
func openAsk(s cli.Session, named []string) (agents.Ask, error) {
	var list string
	for _, ask := range s.Asks {
		if len(named) == 0 && len(s.Asks) == 1 ||
			len(named) > 0 && strings.EqualFold(strings.TrimSpace(named[0]), ask.ID) {
			return ask, nil
		}
		list += "\n" + ask.ID + " " + terminal.Describe(ask, s.Whole)
	}
	switch {
	case len(s.Asks) == 0:
		return agents.Ask{}, fmt.Errorf("the session is %s and has no open ask; `perch tail %s` shows what happened",
			s.Status, terminal.ShortID(s.ID))
	case len(named) > 0:
		return agents.Ask{}, fmt.Errorf("no ask %q is open; these are:%s", terminal.Cell(named[0], 40), list)
	}
	return agents.Ask{}, fmt.Errorf("%d asks are open; name one after the session's id:%s", len(s.Asks), list)
}

// chosen reads typed text as labels, in any letter case. Text that is not all labels is the person's own answer.
func chosen(question agents.Question, typed string) []string {
	readings := [][]string{{typed}}
	if question.Multiple {
		readings = append(readings, strings.Split(typed, ","))
	}
	for _, parts := range readings {
		var labels []string
		for _, part := range parts {
			if i := slices.IndexFunc(question.Choices, func(c agents.Choice) bool {
				return strings.EqualFold(c.Label, strings.TrimSpace(part))
			}); i >= 0 {
				labels = append(labels, question.Choices[i].Label)
			}
		}
		if len(labels) == len(parts) {
			return labels
		}
	}
	return []string{typed}
}
