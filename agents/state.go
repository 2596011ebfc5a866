package agents

import (
	"slices"
	"time"
)

// After returns the state after one more event, which is nil if its kind is unknown. It changes nothing that s points
// to, since readers share that.
func (s Session) After(at time.Time, payload Payload) Session {
	s.Seq++
	switch e := payload.(type) {
	case *SessionCreated:
		s.Details, s.Spec, s.Process, s.Created, s.Active = e.Details, e.Spec, ProcessParked, at, at
	case *SpecChanged:
		s.Spec = e.Spec
	case *DetailsChanged:
		if e.Title != s.Title {
			s.TitleFrom = ""
		}
		s.Details = e.Details
	case *TitleOffered:
		if title := Shorten(OneLine(e.Title), maxTitleRunes); s.TitleFrom == TitleFromPrompt && title != "" {
			s.Title, s.TitleFrom = title, TitleFromAgent
		}
	case *CheckoutChanged:
		s.Checkout = e.Checkout
	case *Seen:
		s.Unread = false
	case *PausesChanged:
		s.Pauses = e.Pauses
	case *ProcessChanged:
		s.Process = e.Process
	case *ConversationBound:
		s.Conversation, s.ForkAt = e.ID, e.ForkAt
	case *TasksChanged:
		s.Tasks = e.Tasks
	case *ContextMeasured:
		s.Context = &e.Context
	case *Cleared, *AgentSwitched:
		s.Context = nil
	case *SessionMoved:
		s.MovedTo = &e.To
	case *SessionArrived:
		s.MovedTo = nil

	case *PromptQueued:
		place := len(s.Queue)
		if e.First {
			place = 0
		}
		s.Queue, s.Active = slices.Insert(slices.Clone(s.Queue), place, e.Prompt), at
		if s.Title == "" {
			s.Title, s.TitleFrom = e.Prompt.Title(), TitleFromPrompt
		}
	case *PromptEdited:
		s.Queue = slices.Clone(s.Queue)
		s.Queue[s.Queued(e.Prompt.ID)] = e.Prompt
	case *PromptsRemoved:
		s.Queue = without(s.Queue, func(p Prompt) bool { return slices.Contains(e.IDs, p.ID) })

	case *TurnStarted:
		s.Turn, s.Active = &Turn{Number: s.TurnNumber() + 1, Seq: s.Seq, Started: at}, at
		if e.Prompt != nil {
			s.Queue = without(s.Queue, func(p Prompt) bool { return p.ID == e.Prompt.ID })
		}
	case *PromptSteered:
		s.Queue, s.Active = without(s.Queue, func(p Prompt) bool { return p.ID == e.Prompt.ID }), at
	case *ToolCalled:
		s.Turn = withStep(s, e.Call.Title)
	case *Message:
		if e.Parent == "" {
			s.Turn = withStep(s, "")
		}
	case *TurnEnded:
		turn := *s.Turn
		turn.Step, turn.Outcome, turn.Problem = "", e.Outcome, e.Problem
		s.Turn, s.Active, s.Unread = &turn, at, s.Unread || e.Outcome != OutcomeStopped
		if e.CostUSD != nil {
			s.CostUSD += *e.CostUSD
		}

	case *AskOpened:
		if !e.Auto {
			s.Asks, s.Active = append(slices.Clip(s.Asks), e.Ask), at
		}
	case *AskClosed:
		if !e.Auto {
			s.Asks, s.Active = without(s.Asks, func(a Ask) bool { return a.ID == e.ID }), at
		}
	}
	s.Status = statusOf(s)
	return s
}

func statusOf(s Session) Status {
	switch {
	case len(s.Asks) > 0:
		return StatusAsking
	case s.Running(), len(s.Queue) > 0 && len(s.Pauses) == 0:
		return StatusWorking
	case len(s.Queue) > 0:
		return StatusWaiting
	}
	return StatusIdle
}

// TurnNumber is that of the running or last turn, or 0.
func (s Session) TurnNumber() int64 {
	if s.Turn == nil {
		return 0
	}
	return s.Turn.Number
}

func withStep(s Session, step string) *Turn {
	if !s.Running() || s.Turn.Step == step {
		return s.Turn
	}
	turn := *s.Turn
	turn.Step = step
	return &turn
}

// Queued is a prompt's place in the queue, or -1.
func (s Session) Queued(id string) int {
	return slices.IndexFunc(s.Queue, func(p Prompt) bool { return p.ID == id })
}

func without[T any](list []T, drop func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), drop)
}

// WithPause returns the pauses with one owner's replaced, or lifted if cause is nil.
func (s Session) WithPause(owner string, cause *Problem) (pauses []Pause, changed bool) {
	pauses = without(s.Pauses, func(p Pause) bool { return p.Owner == owner })
	if cause == nil {
		return pauses, len(pauses) != len(s.Pauses)
	}
	pause := Pause{Owner: owner, Problem: *cause}
	pause.Detail = Head(pause.Detail, MaxProblem)
	return append(pauses, pause), !slices.Contains(s.Pauses, pause)
}

// PauseOf is an owner's pause, or nil.
func (s Session) PauseOf(owner string) *Problem {
	if i := slices.IndexFunc(s.Pauses, func(p Pause) bool { return p.Owner == owner }); i >= 0 {
		return new(s.Pauses[i].Problem)
	}
	return nil
}
