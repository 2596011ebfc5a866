package session

import (
	"context"
	"slices"
	"strconv"

	"perch/agents"
	"perch/agents/policy"
	"perch/agents/session/run"
	"perch/agents/specs"
)

// Answer decides an ask. The first answer wins; later ones are refused with CodeAnswered.
func (m *Manager) Answer(
	ctx context.Context, caller agents.Caller, id, askID string, answer agents.Answer,
) (agents.Reply, error) {
	return m.do(ctx, caller, id, []any{"answer", askID, answer}, func(o *owner, _ *agents.Reply) error {
		i := slices.IndexFunc(o.state.Asks, func(a agents.Ask) bool { return a.ID == askID })
		if i < 0 {
			return agents.Problemf(agents.CodeAnswered, "This ask is not open: it was answered or withdrawn.").
				WithRemedy("The session shows what was decided.")
		}
		ask := o.state.Asks[i]
		answer, err := policy.CheckAnswer(o.state.Spec, ask, answer)
		if err == nil && answer.Mode != "" {
			err = m.Agents.CheckMode(o.state.Spec.Agent, answer.Mode)
		}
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
		spec, shared := policy.AfterAnswer(o.state.Spec, ask, answer)
		closed := &agents.AskClosed{ID: ask.ID, Answer: &answer, By: caller.Name, Shared: shared, Host: ask.Host}
		if ask.Host != "" {
			o.closeAsk(closed)
		} else if o.guardFolder() || o.guardConfig() {
			o.closeAsks()
			return nil
		} else {
			name := o.private.Run.Asks[ask.ID]
			o.closeAsk(closed)
			o.run.Conversation.Answer(name, answer, (*sink)(o))
			o.noteGrant(ask, answer)
		}
		o.setSpec(spec)
		return nil
	})
}

// AskHost opens or withdraws the one ask about a host, whose answer goes to no agent.
func (m *Manager) AskHost(ctx context.Context, id string, ask agents.Ask, open bool) error {
	_, err := m.send(ctx, id, &command{act: func(o *owner, _ *agents.Reply) error {
		i := slices.IndexFunc(o.state.Asks, func(a agents.Ask) bool { return a.Host == ask.Host })
		if ask.ID = o.nextAskID(); open && i < 0 {
			o.emit(&agents.AskOpened{Ask: ask})
		} else if !open && i >= 0 {
			o.closeAsk(&agents.AskClosed{ID: o.state.Asks[i].ID, Host: ask.Host})
		}
		return nil
	}})
	return err
}

// openAsk takes an ask from the conversation. Rules may answer it at once, but never a question or a plan.
func (o *owner) openAsk(ask agents.Ask) {
	record, name := o.private.Run, ask.ID
	ask.ID = o.nextAskID()
	var verdict agents.Verdict
	if o.guardFolder() || !record.StopBy.IsZero() || record.Ending != "" {
		verdict = agents.Verdict{Effect: agents.EffectDeny, Reason: "The turn was stopped."}
	} else if ask.Type == agents.AskTool && ask.Call != nil {
		verdict = policy.JudgeAsk(policy.For(o.state.Spec, o.m.config.Drivers()), &ask, o.judge(*ask.Call))
	}
	if verdict.Effect == agents.EffectAllow || verdict.Effect == agents.EffectDeny {
		answer := agents.Answer{Allow: verdict.Effect == agents.EffectAllow, Reason: verdict.Reason}
		o.emit(&agents.AskOpened{Ask: ask, Auto: true})
		o.emit(&agents.AskClosed{ID: ask.ID, Answer: &answer, Auto: true})
		o.noteGrant(ask, answer)
		// The conversation is in the middle of a line, so it gets the answer after that.
		o.run.AnswerLater(name, answer)
		return
	}
	if record.Asks == nil {
		record.Asks = map[string]string{}
	}
	record.Asks[ask.ID] = name
	o.emit(&agents.AskOpened{Ask: ask})
}

// guardFolder ends a run whose folder is gone, and reports whether it is.
func (o *owner) guardFolder() bool {
	missing := specs.Missing(o.state)
	if missing != nil {
		o.private.Run.Failure = missing
		o.endRun(run.EndHalted)
	}
	return missing != nil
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
		o.closeAsk(&agents.AskClosed{ID: ask.ID, Host: ask.Host})
	}
}

func (o *owner) noteGrant(ask agents.Ask, answer agents.Answer) {
	if record := o.private.Run; policy.Remembered(ask, answer) && !record.Granted {
		record.Granted = true
		o.notice(agents.LevelInfo,
			agents.Problemf("agent_remembers",
				"The agent now allows such calls by itself, apart from the allowlist, until it is parked.").
				WithRemedy("To take it back, change the mode: it then asks again from the next turn."))
	}
}
