package session

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"perch/agents"
	"perch/agents/policy"
	"perch/store"
)

const maxTitleRunes = 60

// private is the part of a session's row that only its owner needs.
type private struct {
	Run *runRecord `json:"run,omitempty"`
	// Shown is the digest of the folder's config at the last trust ask, and Declined of one that the person refused.
	Shown    string `json:"shown,omitempty"`
	Declined string `json:"declined,omitempty"`
	// Brief introduces added folders to the agent with the next prompt.
	Brief []string `json:"brief,omitempty"`
	// Notes go to the agent with the next prompt.
	Notes []string `json:"notes,omitempty"`
}

func (m *Manager) read(ctx context.Context, id string) (s agents.Session, p private, err error) {
	state, hidden, err := m.store.SessionState(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return s, p, errNoSession()
	}
	if err != nil {
		return s, p, err
	}
	err = errors.Join(json.Unmarshal(state, &s), json.Unmarshal(hidden, &p))
	s.Spec.Allowlist = policy.Review(s.Spec.Allowlist)
	return s, p, err
}

// apply returns the state after one more event. It changes nothing that s points to, since readers share that.
func apply(s agents.Session, at time.Time, payload agents.Payload) agents.Session {
	s.Seq++
	switch e := payload.(type) {
	case *agents.SessionCreated:
		s.Details, s.Spec, s.Process, s.Created, s.Active = e.Details, e.Spec, agents.ProcessParked, at, at
	case *agents.SpecChanged:
		s.Spec = e.Spec
	case *agents.DetailsChanged:
		s.Details = e.Details
	case *agents.CheckoutChanged:
		s.Checkout = e.Checkout
	case *agents.Seen:
		s.Unread = false
	case *agents.PausesChanged:
		s.Pauses = e.Pauses
	case *agents.ProcessChanged:
		s.Process = e.Process
	case *agents.ConversationBound:
		s.Conversation, s.ForkAt = e.ID, e.ForkAt
	case *agents.TasksChanged:
		s.Tasks = e.Tasks
	case *agents.ContextMeasured:
		s.Context = &e.Context
	case *agents.Cleared:
		s.Context = nil

	case *agents.PromptQueued:
		place := len(s.Queue)
		if e.First {
			place = 0
		}
		s.Queue, s.Active = slices.Insert(slices.Clone(s.Queue), place, e.Prompt), at
		if s.Title == "" {
			s.Title = titleOf(e.Prompt)
		}
	case *agents.PromptEdited:
		s.Queue = slices.Clone(s.Queue)
		s.Queue[queued(s, e.Prompt.ID)] = e.Prompt
	case *agents.PromptsRemoved:
		s.Queue = without(s.Queue, func(p agents.Prompt) bool { return slices.Contains(e.IDs, p.ID) })

	case *agents.TurnStarted:
		s.Turn, s.Active = &agents.Turn{Number: turnNumber(s) + 1, Seq: s.Seq, Started: at}, at
		if e.Prompt != nil {
			s.Queue = without(s.Queue, func(p agents.Prompt) bool { return p.ID == e.Prompt.ID })
		}
	case *agents.PromptSteered:
		s.Queue, s.Active = without(s.Queue, func(p agents.Prompt) bool { return p.ID == e.Prompt.ID }), at
	case *agents.ToolCalled:
		s.Turn = withStep(s, e.Call.Title)
	case *agents.Message:
		if e.Parent == "" {
			s.Turn = withStep(s, "")
		}
	case *agents.TurnEnded:
		turn := *s.Turn
		turn.Step, turn.Outcome, turn.Problem = "", e.Outcome, e.Problem
		s.Turn, s.Active, s.Unread = &turn, at, s.Unread || e.Outcome != agents.OutcomeStopped
		if e.CostUSD != nil {
			s.CostUSD += *e.CostUSD
		}

	case *agents.AskOpened:
		if !e.Auto {
			s.Asks, s.Active = append(slices.Clip(s.Asks), e.Ask), at
		}
	case *agents.AskClosed:
		if !e.Auto {
			s.Asks, s.Active = without(s.Asks, func(a agents.Ask) bool { return a.ID == e.ID }), at
		}
	}
	s.Status = statusOf(s)
	return s
}

func statusOf(s agents.Session) agents.Status {
	switch {
	case len(s.Asks) > 0:
		return agents.StatusAsking
	case s.Running(), len(s.Queue) > 0 && len(s.Pauses) == 0:
		return agents.StatusWorking
	case len(s.Queue) > 0:
		return agents.StatusWaiting
	}
	return agents.StatusIdle
}

func turnNumber(s agents.Session) int64 {
	if s.Turn == nil {
		return 0
	}
	return s.Turn.Number
}

func withStep(s agents.Session, step string) *agents.Turn {
	if !s.Running() || s.Turn.Step == step {
		return s.Turn
	}
	turn := *s.Turn
	turn.Step = step
	return &turn
}

// queued is a prompt's place in the queue, or -1.
func queued(s agents.Session, id string) int {
	return slices.IndexFunc(s.Queue, func(p agents.Prompt) bool { return p.ID == id })
}

func without[T any](list []T, drop func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), drop)
}

func titleOf(p agents.Prompt) string {
	line, _, _ := strings.Cut(strings.TrimSpace(p.Text.Text), "\n")
	if line == "" && len(p.Attachments) > 0 {
		line = p.Attachments[0].Name
	}
	return shorten(oneLine(line), maxTitleRunes)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// shorten cuts text at a word where it can, and marks the cut.
func shorten(text string, runes int) string {
	all := []rune(head(text, 4*runes+4))
	if len(all) <= runes {
		return text
	}
	kept := string(all[:runes])
	if space := strings.LastIndexByte(kept, ' '); space > len(kept)/2 {
		kept = kept[:space]
	}
	return kept + "…"
}
