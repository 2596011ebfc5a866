package session

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/holder"
	"perch/agents/installed"
	"perch/agents/session/run"
	"perch/agents/specs"
	"perch/store"
)

// consume turns a batch of the agent's output into the draft.
func (o *owner) consume(batch *run.Batch) error {
	if errors.Is(batch.Err, holder.ErrDisplaced) {
		return batch.Err
	}
	if batch.Err != nil {
		o.private.Run.Failure = agents.Problemf(agents.CodeAgentExited, "The agent's output was lost: %v.", batch.Err).
			WithRemedy(run.ContinueRemedy)
		o.exited(holder.Exit{Cause: holder.Lost})
		return nil
	}
	if tooLong := o.run.Read(batch.Batch); tooLong {
		o.finishMessages()
		o.draft.dirty = true
	}
	if batch.Exit != nil {
		o.exited(*batch.Exit)
	}
	return nil
}

// finishMessages keeps what has been written of every open message.
func (o *owner) finishMessages() {
	for len(o.open) > 0 {
		message := o.open.Take(o.open[0].Item)
		message.Partial = true
		o.emitMessage(message)
	}
}

// emitMessage keeps the pictures that a message names with it, since their files may change.
func (o *owner) emitMessage(message *agents.Message) {
	if !message.Thinking {
		message.Pictures = folder.Pictures(o.state.Spec.Folders(), message.Text.Text)
	}
	o.emit(message)
}

// sink is the owner as its conversation sees it.
type sink owner

func (s *sink) Emit(payload agents.Payload) {
	o := (*owner)(s)
	o.private.Note(payload, o.state.Conversation)
	switch e := payload.(type) {
	case *agents.TurnStarted:
		if !o.state.Running() {
			o.emit(&agents.TurnStarted{})
		}
	case *agents.TurnEnded:
		o.endTurn(e)
	case *agents.Message:
		o.open.Take(e.Item)
		o.emitMessage(e)
		o.guardConfig()
	case *agents.ToolFinished:
		o.printed.Drop(e.ID)
		o.emit(e)
		o.guardConfig()
	case *agents.AskOpened:
		o.guardConfig()
		o.openAsk(e.Ask)
	case *agents.AskClosed:
		for id, name := range o.private.Run.Asks {
			if name == e.ID {
				o.closeAsk(&agents.AskClosed{ID: id})
			}
		}
	case *agents.LimitsReported:
		e.Agent, e.Account = o.state.Spec.Agent, o.private.Run.Launch.Spec.Account
		o.emit(e)
	case *agents.FolderEntered:
		if o.state.Spec.IsContained() { // It would choose what the next box opens.
			return
		}
		spec, notice := specs.Moved(o.state.Spec, o.state.Checkout, e.Dir)
		o.emit(&agents.SpecChanged{Spec: spec})
		o.emit(notice)
		o.readCheckout()
	case *agents.ToolsetReported:
		o.noteToolset(e.Toolset)
	case *agents.ConversationBound:
		if e.ID != o.state.Conversation {
			o.emit(e)
		}
	case *agents.TasksChanged:
		if !slices.Equal(e.Tasks, o.state.Tasks) {
			o.emit(&agents.TasksChanged{Tasks: slices.Clone(e.Tasks)})
		}
	default:
		o.emit(payload)
	}
}

func (s *sink) Write(frame []byte) {
	s.private.Run.Written++
	s.draft.frames = append(s.draft.frames,
		store.Frame{Number: s.private.Run.Written, Data: slices.Concat(frame, []byte{'\n'})})
}

func (s *sink) Delta(item string, thinking bool, text string) {
	s.open.Extend(item, thinking, text)
	s.draft.deltas = true
}

func (s *sink) Finish(item string) {
	if message := s.open.Take(item); message != nil {
		(*owner)(s).emitMessage(message)
	}
}

func (s *sink) Printed(call, text string, replace bool) {
	if s.state.Running() {
		s.printed.Add(call, text, replace)
	}
}

func (s *sink) Ready() {
	if s.state.Process == agents.ProcessStarting {
		(*owner)(s).emit(&agents.ProcessChanged{Process: agents.ProcessRunning})
	}
}

func (s *sink) Fail(p *agents.Problem) {
	if record := s.private.Run; record.Ending == "" {
		record.Failure = p
		(*owner)(s).endRun(run.EndFailed)
	}
}

func (s *sink) Offer(catalog agents.Catalog) {
	id, spec := s.id, s.state.Spec
	s.draft.also(func(tx *store.Tx) error { return installed.SaveCatalog(tx, id, spec, catalog) })
}

func (s *sink) ModeChanged(mode agents.Mode) {
	if spec := s.state.Spec; spec.Mode.ForAgent() != mode.ForAgent() {
		(*owner)(s).emit(&agents.SpecChanged{Spec: spec.Entering(mode)})
	}
}

func (s *sink) ModelKept(model, effort string) {
	if spec := s.state.Spec; spec.Model != model || spec.Effort != effort {
		spec.Model, spec.Effort = model, effort
		(*owner)(s).emit(&agents.SpecChanged{Spec: spec})
	}
}

func (s *sink) Check(call agents.ToolCall) agents.Verdict {
	// An allow is left to the ask, so that a hook never grants more than the agent's own checks would.
	if verdict := (*owner)(s).judge(call); verdict.Effect != agents.EffectAllow {
		return verdict
	}
	return agents.Verdict{}
}

// endTurn ends the running turn, if there is one. Asks stay open: a background task may be waiting on them.
func (o *owner) endTurn(e *agents.TurnEnded) {
	if !o.state.Running() {
		return
	}
	if record := o.private.Run; record != nil && !record.StopBy.IsZero() {
		record.StopBy = time.Time{}
		if e.Outcome != agents.OutcomeCompleted {
			e.Outcome, e.Problem = agents.OutcomeStopped, nil
		}
	} else if record != nil && record.Ending == run.EndHalted && e.Outcome != agents.OutcomeCompleted {
		e.Outcome, e.Problem = agents.OutcomeInterrupted, cmp.Or(record.Failure, run.Halted())
	}
	o.finishMessages()
	e.DurationMS = time.Since(o.state.Turn.Started).Milliseconds()
	o.emit(e)
	if e.Outcome == agents.OutcomeFailed || e.Outcome == agents.OutcomeInterrupted {
		cause := e.Problem
		if cause == nil {
			cause = agents.Problemf(agents.CodeAgentFailed, "The turn failed.").WithRemedy("Try again.")
		}
		o.setPause(agents.PauseTrouble, cause)
	}
	o.readCheckout()
}

func (o *owner) readCheckout() {
	if checkout := folder.Checkout(o.state.Spec.Dir); checkout != o.state.Checkout {
		o.emit(&agents.CheckoutChanged{Checkout: checkout})
	}
}
