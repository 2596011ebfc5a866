package schedule

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/installed"
	"perch/agents/loop"
	"perch/store"
)

const (
	maxSchedules = 200
	defaultGrace = 3600
	leastGrace   = 60
)

// Add stores a schedule. A repeated key returns the same one.
func (s *Service) Add(ctx context.Context, key string, request NewSchedule) (Schedule, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := record{
		ID:          uuid.NewSHA1(uuid.Nil, []byte(cmp.Or(key, uuid.NewString()))).String(),
		NewSchedule: request, Created: s.now(),
	}
	all, err := load[record](ctx, s.store, `schedules`)
	if err != nil {
		return Schedule{}, err
	} else if i := slices.IndexFunc(all, func(other record) bool { return other.ID == r.ID }); i >= 0 {
		return s.describe(ctx, all[i])
	} else if len(all) >= maxSchedules {
		return Schedule{}, agents.Problemf(agents.CodeInvalid, "There are %d schedules, which is the limit.",
			maxSchedules).WithRemedy("Remove some that are done.")
	}
	if err := cmp.Or(r.cleanTask(), r.cleanTime(r.Created), s.cleanPlace(ctx, &r)); err != nil {
		return Schedule{}, err
	}
	if err := s.write(ctx, r.put); err != nil {
		return Schedule{}, err
	}
	if err := s.pin(ctx, &r); err != nil {
		return Schedule{}, err
	}
	return s.describe(ctx, r)
}

func (r *record) cleanTask() error {
	task, err := loop.NewLoop{Task: r.Prompt, LoopLimits: *cmp.Or(r.Loop, &loop.LoopLimits{})}.Clean()
	r.Prompt = task.Task
	if r.Loop != nil {
		r.Loop = &task.LoopLimits
	}
	return err
}

func (r *record) cleanTime(now time.Time) error {
	r.Cron, r.GraceSeconds = strings.Join(strings.Fields(r.Cron), " "),
		max(cmp.Or(r.GraceSeconds, defaultGrace), leastGrace)
	triggers := slices.DeleteFunc([]bool{!r.At.IsZero(), r.Cron != "", r.Reset != nil}, func(set bool) bool {
		return !set
	})
	switch {
	case len(triggers) != 1:
		return agents.Problemf(agents.CodeInvalid, "A schedule needs exactly one trigger.").
			WithRemedy("Give one of a time, a cron line and a quota reset.")
	case r.Cron != "":
		c, err := parseCalendar(r.Cron, r.Zone)
		if err := cmp.Or(err, checkSteps(r.Cron)); err != nil {
			return err
		}
		r.Zone, r.Next = c.zone.String(), c.next(now)
		if r.Next.IsZero() {
			return agents.Problemf(agents.CodeInvalid, "The cron line %q never comes round.", r.Cron).
				WithRemedy("Check its day and month.")
		}
	case r.Reset == nil && r.At.Before(now.Add(-leastGrace*time.Second)):
		return errPassed(r.At)
	default:
		r.Zone, r.Next = "", r.At.UTC().Truncate(time.Millisecond)
	}
	return nil
}

func errPassed(at time.Time) error {
	return agents.Problemf(agents.CodeInvalid, "The time %s has passed.", at.Format("2006-01-02 15:04 -07:00")).
		WithRemedy("Choose a later one.")
}

// cleanPlace refuses now what would otherwise fail with nobody watching.
func (s *Service) cleanPlace(ctx context.Context, r *record) (err error) {
	r.Agent, r.Account, r.Model = agents.NameOf(s.sessions.Agents.Drivers(), r.Agent), strings.TrimSpace(r.Account),
		strings.TrimSpace(r.Model)
	if (strings.TrimSpace(r.Dir) == "") == (r.Session == "") {
		return agents.Problemf(agents.CodeInvalid, "A schedule needs exactly one place to run.").
			WithRemedy("Give a folder for new sessions, or an existing session.")
	} else if r.Session != "" {
		state, err := s.sessions.Get(ctx, r.Session)
		if err != nil {
			return err
		} else if r.Agent = cmp.Or(r.Agent, state.Spec.Agent); r.Agent != state.Spec.Agent {
			return agents.Problemf(agents.CodeInvalid, "That session runs %s, and cannot change its agent.",
				state.Spec.Agent).WithRemedy("Leave the agent out.")
		}
	} else if r.Dir, err = folder.Existing(r.Dir); err != nil {
		return err
	}
	known, err := s.sessions.Agents.List(ctx)
	if err != nil {
		return err
	}
	r.Agent = cmp.Or(r.Agent, known[0].Name)
	i := slices.IndexFunc(known, func(a installed.Agent) bool { return a.Name == r.Agent })
	if i < 0 {
		_, err = s.sessions.Agents.Driver(r.Agent) // Its refusal lists the agents.
		return err
	} else if r.Mode != "" && !slices.Contains(known[i].Modes, r.Mode) {
		return agents.Problemf(agents.CodeInvalid, "%s has no mode %q.", known[i].Title, r.Mode).
			WithRemedy("Choose another mode.")
	} else if r.Mode == agents.ModeContained && known[i].Uncontained != nil {
		return known[i].Uncontained
	}
	if r.Session == "" && r.Mode == "" {
		r.Mode = agents.ModeAcceptEdits
		if known[i].Uncontained == nil && slices.Contains(known[i].Modes, agents.ModeContained) &&
			s.config.CanContain(ctx, r.Dir) == nil {
			r.Mode = agents.ModeContained
		}
	} else if r.Session == "" && r.Mode == agents.ModeContained {
		if err := s.config.CanContain(ctx, r.Dir); err != nil {
			return err
		}
	}
	if r.Account != "" || r.Reset != nil {
		_, err = s.config.Account(ctx, r.Agent, r.Account)
	}
	return err
}

// SetPaused pauses or resumes a schedule. A repeating one then leaves out what it passed over meanwhile.
func (s *Service) SetPaused(ctx context.Context, id string, paused bool) (Schedule, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r, err := s.find(ctx, id)
	if err != nil {
		return Schedule{}, err
	}
	if paused {
		r.Paused = true
	} else if r.Paused || r.Restored {
		r.Paused, r.Restored = false, false
		if c, err := parseCalendar(r.Cron, r.Zone); err == nil {
			r.Next = c.next(s.now())
		} else if r.Reset != nil && r.Reset.Repeat && r.Next.Before(s.now()) {
			r.Next = time.Time{}
		}
	}
	if err := s.write(ctx, r.put); err != nil {
		return Schedule{}, err
	}
	return s.describe(ctx, r)
}

func (s *Service) find(ctx context.Context, id string) (record, error) {
	found, err := load[record](ctx, s.store, `schedules WHERE id = ?`, id)
	if err != nil {
		return record{}, err
	} else if len(found) == 0 {
		return record{}, &agents.Problem{
			Code: agents.CodeNotFound, Detail: "There is no such schedule.", Remedy: "Check the list of schedules.",
		}
	}
	return found[0], nil
}

// Remove forgets a schedule and its runs. Work that it has started goes on.
func (s *Service) Remove(ctx context.Context, id string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.write(ctx, func(tx *store.Tx) error { return tx.Exec(`DELETE FROM schedules WHERE id = ?`, id) })
}

// List returns every schedule, the newest first.
func (s *Service) List(ctx context.Context) ([]Schedule, error) {
	records, err := load[record](ctx, s.store, `schedules ORDER BY rowid DESC`)
	list := make([]Schedule, len(records))
	for i := 0; i < len(records) && err == nil; i++ {
		list[i], err = s.describe(ctx, records[i])
	}
	return list, err
}

func (s *Service) describe(ctx context.Context, r record) (shown Schedule, err error) {
	shown = Schedule{ID: r.ID, NewSchedule: r.NewSchedule, State: Active, Created: r.Created}
	lacking, lack := s.lack(ctx, r)
	switch {
	case r.Next.IsZero() && !r.awaitsReset():
		shown.State = Done
	case r.Paused:
		shown.State = Paused
	case r.Restored:
		shown.State, shown.Detail = Paused, "The data was restored from a backup."
	case lack != "":
		shown.State, shown.Detail = Broken, lack
	case r.awaitsReset() && r.Reset.WindowMinutes == 0:
		shown.State, shown.Detail = Waiting,
			"No five-hour reset is known yet. A subscription reports one with each turn. "+
				"If yours has only a weekly window, choose that."
	case r.awaitsReset():
		shown.State, shown.Detail = Waiting, "No reset is known yet. A subscription reports one with each turn."
	default:
		shown.Next = r.Next
	}
	if shown.State != Done {
		shown.Lacks = lacking
	}
	shown.Runs, err = load[ScheduleRun](ctx, s.store, `schedule_runs WHERE schedule = ? ORDER BY due DESC`, r.ID)
	return shown, err
}
