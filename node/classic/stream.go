package classic

import (
	"context"
	"encoding/json"
	"slices"

	"perch/agents"
)

const replayRows = 200

// stream is what one client has been told of a session.
type stream struct {
	*scrollback
	state agents.Session
}

// replay returns the last rows up to a state, then its status. The stream goes on from exactly that state.
func (s *server) replay(ctx context.Context, state agents.Session) (*stream, []frame, error) {
	var newestFirst []agents.Payload
	before, more := state.Seq+1, true
	for wanted := 2 * replayRows; ; wanted *= 2 {
		for more && len(newestFirst) < wanted {
			page, err := s.sessions.EventsBefore(ctx, state.ID, "", before)
			if err != nil {
				return nil, nil, err
			}
			for _, e := range slices.Backward(page.Events) {
				payload, err := e.Payload()
				if err != nil {
					return nil, nil, err
				}
				newestFirst, before = append(newestFirst, payload), e.Seq
			}
			more = page.More
		}
		st := &stream{newScrollback(state.Spec.Agent, runningBefore(state, newestFirst)), state}
		var rows []frame
		for _, payload := range slices.Backward(newestFirst) {
			rows = append(rows, st.rows(payload)...)
		}
		// The margin keeps the request of a response that is among the last rows.
		if !more || len(rows) > replayRows+20 {
			return st, append(st.withOpenAsks(rows[max(0, len(rows)-replayRows):]), statusFrame(statusOf(state))), nil
		}
	}
}

func runningBefore(state agents.Session, newestFirst []agents.Payload) bool {
	running := state.Running()
	for _, payload := range newestFirst {
		switch payload.(type) {
		case *agents.TurnStarted:
			running = false
		case *agents.TurnEnded:
			running = true
		}
	}
	return running
}

// withOpenAsks adds those that have scrolled out, which nobody could answer otherwise.
func (st *stream) withOpenAsks(rows []frame) []frame {
	for _, ask := range st.state.Asks {
		if !slices.ContainsFunc(rows, func(f frame) bool { return f["request_id"] == ask.ID }) {
			rows = append(rows, st.rows(&agents.AskOpened{Ask: ask})...)
		}
	}
	return rows[max(0, len(rows)-replayRows):]
}

// live returns the frames for the session's next event.
func (st *stream) live(e agents.Event) ([]frame, error) {
	payload, err := e.Payload()
	if err != nil {
		return nil, err
	}
	var again repeated
	if e.Kind == again.Kind() {
		_ = json.Unmarshal(e.Data, &again) // this package encoded it
	}
	was, now := st.state, st.state.After(e.At, payload)
	st.state = now
	frames, status := st.rows(payload), statusOf(now)
	tell := status != statusOf(was) || again.Frame == "status"
	switch p := payload.(type) {
	case *agents.AskOpened:
		if !p.Auto {
			return slices.Insert(frames, len(frames)-1, statusFrame(status)), nil
		}
	case *agents.AskClosed:
		tell = tell || p.Answer != nil
	case *agents.Notice:
		tell = tell || p.Level == agents.LevelError && status == statusIdle
	case *agents.TurnEnded:
		if p.Outcome == agents.OutcomeCompleted {
			frames = append(frames, frame{"type": "done", "session_id": orNull(now.Conversation)})
		}
	}
	if tell {
		frames = append(frames, statusFrame(status))
	}
	if nameOf(now) != nameOf(was) || again.Frame == "renamed" {
		frames = append(frames, frame{"type": "renamed", "name": nameOf(now)})
	}
	if spec := now.Spec; !sameSwitches(spec, was.Spec) || again.Frame == "settings" {
		frames = append(frames, frame{
			"type": "settings", "auto_approve_write": spec.AutoApproveWrites,
			"auto_approve_command": spec.AutoApproveCommands,
		})
	}
	return frames, nil
}
