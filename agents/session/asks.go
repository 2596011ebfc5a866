package session

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"perch/agents"
	"perch/agents/policy"
)

// Answer decides an ask. The first answer wins; later ones are refused with CodeAnswered.
func (m *Manager) Answer(ctx context.Context, caller Caller, id, askID string, answer agents.Answer) (Reply, error) {
	return m.do(ctx, caller, id, []any{"answer", askID, answer}, func(o *owner, _ *Reply) error {
		i := slices.IndexFunc(o.state.Asks, func(a agents.Ask) bool { return a.ID == askID })
		if i < 0 {
			return agents.Problemf(agents.CodeAnswered, "This ask is not open: it was answered or withdrawn.").
				WithRemedy("The session shows what was decided.")
		}
		ask := o.state.Asks[i]
		answer, err := o.checkAnswer(ask, answer)
		if err != nil {
			return err
		}
		if ask.Type == agents.AskTrust {
			if err := o.decideTrust(answer.Allow); err != nil {
				return err
			}
			o.closeAsk(&agents.AskClosed{ID: ask.ID, Answer: &answer, By: caller.Name})
			return nil
		}
		if o.guardConfig() {
			o.closeAsks()
			return nil
		}
		name := o.private.Run.Asks[ask.ID]
		o.closeAsk(&agents.AskClosed{ID: ask.ID, Answer: &answer, By: caller.Name})
		o.run.conversation.Answer(name, answer, (*sink)(o))
		o.noteGrant(ask, answer)
		spec := o.state.Spec
		if answer.Always {
			spec.Allowlist = policy.Add(spec.Allowlist, ask.Always)
		}
		if answer.Mode != "" {
			spec.Mode = answer.Mode
		}
		o.setSpec(spec)
		return nil
	})
}

// checkAnswer returns the answer with nothing in it that does not apply to the ask.
func (o *owner) checkAnswer(ask agents.Ask, given agents.Answer) (agents.Answer, error) {
	answer := agents.Answer{Allow: given.Allow, Option: given.Option}
	if given.Option != "" {
		i := slices.IndexFunc(ask.Options, func(option agents.AskOption) bool { return option.ID == given.Option })
		if i < 0 {
			return answer, agents.Problemf(agents.CodeInvalid, "This ask has no option %q.", given.Option).
				WithRemedy("Choose one of the ask's options.")
		}
		answer.Allow = ask.Options[i].Allows
	}
	if !answer.Allow {
		answer.Reason = strings.TrimSpace(given.Reason)
		return answer, nil
	}
	switch ask.Type {
	case agents.AskTool:
		answer.Always = given.Always
		if answer.Always && len(ask.Always) == 0 {
			return answer, agents.Problemf(agents.CodeInvalid, "This call cannot be allowed for good.").
				WithRemedy("Allow it once.")
		}
	case agents.AskQuestion:
		if len(given.Answers) != len(ask.Questions) {
			return answer, agents.Problemf(agents.CodeInvalid, "The ask has %d questions, but %d were answered.",
				len(ask.Questions), len(given.Answers)).WithRemedy("Send one list of answers for each question.")
		}
		for i, chosen := range given.Answers {
			chosen = without(chosen, func(text string) bool { return strings.TrimSpace(text) == "" })
			if len(chosen) > 1 && !ask.Questions[i].Multiple {
				return answer, agents.Problemf(agents.CodeInvalid, "Question %d takes a single answer.", i+1).
					WithRemedy("Choose one.")
			}
			answer.Answers = append(answer.Answers, append([]string{}, chosen...))
		}
	case agents.AskPlan:
		answer.Mode = given.Mode
		if answer.Mode == "" {
			answer.Mode = agents.ModeAsk
		}
		if answer.Mode == agents.ModeYolo && o.state.Spec.Confinement != nil {
			return answer, errYoloExcluded()
		}
		return answer, o.m.checkMode(o.state.Spec.Agent, answer.Mode)
	}
	return answer, nil
}

// openAsk takes an ask from the conversation. Rules may answer it at once, but never a question or a plan.
func (o *owner) openAsk(ask agents.Ask) {
	record, name := o.private.Run, ask.ID
	ask.ID = o.nextAskID()
	var verdict agents.Verdict
	if !record.StopBy.IsZero() || record.Ending != "" {
		verdict = agents.Verdict{Effect: agents.EffectDeny, Reason: "The turn was stopped."}
	} else if ask.Type == agents.AskTool && ask.Call != nil {
		verdict = o.judgeAsk(&ask)
	}
	if verdict.Effect == agents.EffectAllow || verdict.Effect == agents.EffectDeny {
		answer := agents.Answer{Allow: verdict.Effect == agents.EffectAllow, Reason: verdict.Reason}
		o.emit(&agents.AskOpened{Ask: ask, Auto: true})
		o.emit(&agents.AskClosed{ID: ask.ID, Answer: &answer, Auto: true})
		o.noteGrant(ask, answer)
		// The conversation is in the middle of a line, so it gets the answer after that.
		o.run.owed = append(o.run.owed, owedAnswer{name, answer})
		return
	}
	if record.Asks == nil {
		record.Asks = map[string]string{}
	}
	record.Asks[ask.ID] = name
	o.emit(&agents.AskOpened{Ask: ask})
}

// judgeAsk decides a tool ask, and adds to one that a person must see why it asks and what Always allow would add.
func (o *owner) judgeAsk(ask *agents.Ask) agents.Verdict {
	verdict := o.judge(*ask.Call)
	switch {
	case verdict.Effect == agents.EffectDeny:
	case ask.Personal:
		return agents.Verdict{Effect: agents.EffectAsk}
	case verdict.Effect != agents.EffectAllow:
		ask.Reason = cmp.Or(ask.Reason, verdict.Reason)
		if verdict.Effect == "" && !ask.Cautious {
			ask.Always = policy.Offer(policy.For(o.state.Spec, o.m.config.Drivers()), *ask.Call)
		}
	}
	return verdict
}

// owedAnswer is a rule's answer that the conversation has yet to get.
type owedAnswer struct {
	name   string
	answer agents.Answer
}

func (o *owner) deliverOwed() {
	for r := o.run; len(r.owed) > 0; r.owed = r.owed[1:] {
		r.conversation.Answer(r.owed[0].name, r.owed[0].answer, (*sink)(o))
	}
}

// nextAskID is the seq of the event that opens the ask, which no other ask of the session can have. The epoch keeps a
// card from before a restore from answering a new ask.
func (o *owner) nextAskID() string {
	return strconv.FormatInt(o.state.Seq+1, 10) + "-" + o.m.store.Epoch()[:4]
}

func (o *owner) closeAsk(e *agents.AskClosed) {
	if o.private.Run != nil {
		delete(o.private.Run.Asks, e.ID)
	}
	o.emit(e)
}

func (o *owner) closeAsks() {
	for _, ask := range o.state.Asks {
		o.closeAsk(&agents.AskClosed{ID: ask.ID})
	}
}
