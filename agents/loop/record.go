package loop

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"perch/agents"
	"perch/store"
)

// record is a stored loop: what its session's log adds up to as far as Seq, and what has been decided.
type record struct {
	Loop
	Seq int64 `json:"seq"`
	// The loop is paused after a restore, and while Halt is not the machine's last.
	Restored bool  `json:"restored,omitempty"`
	Halt     int64 `json:"halt"`

	Queued string `json:"queued,omitempty"` // the id of its prompt, until that starts
	// the id of the last prompt that retries or continues a turn of its own
	Carries     string    `json:"carries,omitempty"`
	Own         bool      `json:"own,omitempty"` // the latest turn is its work, and has not been told to stop
	Finished    bool      `json:"finished,omitempty"`
	Unchecked   bool      `json:"unchecked,omitempty"`
	CheckSaid   string    `json:"check_said,omitempty"`
	Crashes     int       `json:"crashes,omitempty"` // since a turn last completed, as is QuotaStops
	QuotaStops  int       `json:"walls,omitempty"`
	QuotaStopAt time.Time `json:"wall_at,omitzero"`
	Resets      time.Time `json:"resets_at,omitzero"`
	Settled     bool      `json:"settled,omitempty"` // it has ended, and left nothing behind in its session
}

func (r *record) key(parts ...any) string {
	return "loop:" + r.ID + ":" + fmt.Sprint(parts...)
}

func (r *record) actor() string { return "loop:" + r.ID }

func (r *record) owns(p *agents.Prompt) bool { return p != nil && p.Actor == r.actor() }

// works reports whether a prompt does the loop's work, even if a failover or a person sent it.
func (r *record) works(p agents.Prompt) bool { return p.Author == owner || p.ID == r.Carries }

// end keeps the first reason.
func (r *record) end(reason Reason, format string, args ...any) {
	if r.State != Ended {
		r.State, r.Reason, r.Detail = Ended, reason, fmt.Sprintf(format, args...)
		r.Ended, r.Until = time.Now().UTC(), time.Time{}
	}
}

func (r *record) put(tx *store.Tx) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if seq, err := tx.SessionSeq(r.Session); err != nil || seq == 0 {
		return err
	}
	return tx.Exec(`INSERT INTO loops VALUES (?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET open = excluded.open, record = excluded.record`, r.ID,
		r.Session, !r.Settled, data)
}

// catchUp adds up the session's events as far as a seq.
func (s *Service) catchUp(ctx context.Context, r *record, seq int64) error {
	for r.Seq < seq {
		events, err := s.store.EventsAfter(ctx, r.Session, r.Seq, seq, 1<<20)
		if err != nil || len(events) == 0 {
			return err
		}
		for _, e := range events {
			payload, _ := agents.Event(e).Payload() // One that cannot be read is skipped.
			if message, ok := payload.(*agents.Message); ok && message.Blob != "" && !message.Thinking {
				whole, err := s.store.Blob(ctx, r.Session, message.Blob)
				if err != nil {
					return err
				}
				message.Text.Text = string(whole)
			}
			r.take(payload, e.At)
			r.Seq = e.Seq
		}
	}
	return nil
}

func (r *record) take(payload agents.Payload, at time.Time) {
	switch e := payload.(type) {
	case *agents.PromptQueued:
		if r.owns(&e.Prompt) {
			r.Queued = e.Prompt.ID
		}
		if e.First && r.Own {
			r.Carries = e.Prompt.ID
		}
	case *agents.PromptsRemoved:
		if slices.Contains(e.IDs, r.Queued) {
			r.end(ByStop, "Its next turn was taken off the queue.")
		}
	case *agents.StopRequested:
		r.Own = false
		r.end(ByStop, "It was stopped.")
	case *agents.TurnStarted:
		if e.Prompt != nil { // A turn that the agent begins by itself goes on with the work before it.
			r.Own = r.works(*e.Prompt)
		}
		r.begin(e.Prompt)
	case *agents.PromptSteered:
		r.begin(&e.Prompt)
	case *agents.Message:
		if r.Turns > 0 && !e.Thinking && e.Parent == "" {
			r.Finished = says(e.Text.Text, r.Phrase)
		}
	case *agents.LimitsReported:
		r.Resets = e.Resets
	case *agents.TurnEnded:
		r.takeEnd(e, at)
	}
}

// begin counts a turn, unless it is another's or only carries on after a wait.
func (r *record) begin(prompt *agents.Prompt) {
	if r.owns(prompt) {
		r.Queued = ""
		if prompt.Key == r.key(r.Turns+1) {
			r.Turns++
		}
	}
}

func (r *record) takeEnd(e *agents.TurnEnded, at time.Time) {
	if e.CostUSD != nil {
		r.SpentUSD += *e.CostUSD
	}
	if r.Turns == 0 {
		return // The turn was under way before the loop.
	}
	switch {
	case e.Outcome == agents.OutcomeCompleted:
		r.Crashes, r.QuotaStops, r.Unchecked, r.NoCost = 0, 0, r.Check != "", r.NoCost || e.CostUSD == nil
		if r.Finished {
			r.end(ByPhrase, "The agent said that the task is done.")
		}
	case e.Outcome == agents.OutcomeStopped:
		r.end(ByStop, "It was stopped.")
	case e.Problem != nil && e.Problem.Code == agents.CodeQuotaSpent:
		r.QuotaStops, r.QuotaStopAt = r.QuotaStops+1, at
	case e.Outcome == agents.OutcomeFailed:
		r.end(ByFailure, "A turn failed.")
	}
	r.Finished = false
}
