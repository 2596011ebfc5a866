package schedule

import (
	"cmp"
	"context"
	"time"

	"perch/agents"
)

// Edit replaces what a schedule does and when. Its runs and its pause stay, and so does its next time unless the
// trigger changes. One that is done is set to run again, so it needs a time that is still to come.
func (s *Service) Edit(ctx context.Context, id string, request NewSchedule) (Schedule, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	old, err := s.find(ctx, id)
	if err != nil {
		return Schedule{}, err
	}
	r := record{ID: id, NewSchedule: request, Created: old.Created, Paused: old.Paused, Restored: old.Restored}
	now := s.now()
	done := old.Next.IsZero() && !old.awaitsReset()
	if !done && !r.At.IsZero() && r.At.Equal(old.At) {
		now = old.Created // The time that it has may lie in the past by now.
	}
	if err := cmp.Or(r.cleanTask(), r.cleanTime(now), s.cleanPlace(ctx, &r)); err != nil {
		return Schedule{}, err
	}
	kept := !done && r.keepTime(old)
	runs, err := load[run](ctx, s.store, `schedule_runs WHERE schedule = ? ORDER BY due DESC`, id)
	if err != nil {
		return Schedule{}, err
	}
	for _, n := range runs {
		// A run is known by its time, and is started and followed as the schedule says.
		if !kept && !r.Next.IsZero() && !r.Next.After(n.Due) {
			return Schedule{}, errPassed(r.Next)
		} else if n.Outcome == Running && (n.Started.IsZero() || (r.Loop == nil) != (old.Loop == nil)) {
			return Schedule{}, &agents.Problem{
				Code: agents.CodeBusy, Detail: "That cannot change while a run is under way.",
				Remedy: "Wait for the run to end, or stop it.",
			}
		}
	}
	if err := s.write(ctx, r.put); err != nil {
		return Schedule{}, err
	}
	if err := s.pin(ctx, &r); err != nil {
		return Schedule{}, err
	}
	return s.describe(ctx, r)
}

// keepTime takes over where the old record stood, if both wait for the same thing. A new offset keeps the pinned reset.
func (r *record) keepTime(old record) bool {
	if r.Reset == nil || old.Reset == nil {
		same := r.Reset == old.Reset && r.At.Equal(old.At) && r.Cron == old.Cron && r.Zone == old.Zone
		if same {
			r.Next = old.Next
		}
		return same
	}
	if r.Reset.WindowMinutes != old.Reset.WindowMinutes || r.Agent != old.Agent || r.Account != old.Account ||
		r.Session != old.Session {
		return false
	}
	r.Pinned = old.Pinned
	if !old.Next.IsZero() {
		r.Next = r.Pinned.Add(time.Duration(r.Reset.OffsetSeconds) * time.Second)
	}
	return r.Next.Equal(old.Next)
}
