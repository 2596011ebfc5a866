package host

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/session"
	"perch/store"
)

const (
	// pauseOwner owns the pause that the guard leaves on a queue.
	pauseOwner = "guard"
	// sustained is how long a machine has to stay hot, cool or past the ceiling for that to count.
	sustained = time.Minute
	// lastWord is the time that the push has to get out before a power-off.
	lastWord = 10 * time.Second
)

// streak is how long something has been true at every look.
type streak struct{ since time.Time }

func (s *streak) lasted(holds bool, now time.Time) time.Duration {
	if !holds || s.since.IsZero() {
		s.since = now
	}
	lasted := now.Sub(s.since)
	if !holds {
		s.since = time.Time{}
	}
	return lasted
}

// streaks start afresh after a sleep, and whenever the guard steps in or back.
type streaks struct{ hot, cool, ceiling streak }

// Hooks keep every turn from starting while the guard has stepped in.
func (k *Keeper) Hooks() session.Hooks {
	return session.Hooks{PauseOwner: pauseOwner, Gate: func(_ context.Context, state agents.Session) error {
		if trip := k.shown.Load().Trip; trip != nil {
			k.refused.Store(state.ID, true)
			return &trip.Problem
		}
		return nil
	}}
}

// Cool reports whether the guard lets work start.
func (k *Keeper) Cool() bool { return k.shown.Load().Trip == nil }

func (k *Keeper) watch(ctx context.Context, now time.Time) error {
	s, heat, sensed := k.saved.HostSettings, Heat{}, k.heat != nil
	if sensed {
		heat = *k.heat
	}
	switch trip := k.saved.Trip; {
	case trip == nil && !s.Guard:
		k.streaks = streaks{}
		return nil
	case trip == nil && k.streaks.hot.lasted(heat.hot(s), now) >= sustained:
		return k.stepIn(ctx, GuardTrip{byHeat, now, agents.Problem{Code: "too_hot",
			Remedy: "New turns start again once it has cooled, or when you resume the machine.",
			Detail: fmt.Sprintf("The machine stayed too hot, at %v, so all work was stopped.", heat)}})
	case trip == nil && s.MaxAwakeSeconds > 0 && k.saved.AwakeFor >= time.Duration(s.MaxAwakeSeconds)*time.Second:
		return k.stepIn(ctx, GuardTrip{byAwake, now,
			agents.Problem{Code: "awake_too_long", Remedy: "New turns start again when you resume the machine.",
				Detail: "The machine reached its cap on time awake, so all work was stopped."}})
	case trip == nil:
		return nil
	case !s.Guard:
		return k.stepBack(ctx, nil)
	case !k.saved.Stopped:
		return k.stopAll(ctx)
	case trip.Reason == byHeat && k.streaks.cool.lasted(sensed && heat.cool(s), now) >= sustained:
		return k.stepBack(ctx, &agents.Notice{Level: agents.LevelInfo, Notify: "guard",
			Problem: agents.Problem{
				Code: "cooled", Detail: fmt.Sprintf("The machine has cooled to %v, and takes work again.", heat),
			}})
	}
	return k.lastResort(ctx, k.streaks.ceiling.lasted(s.PowerOff && heat.pastCeiling(s), now))
}

// stepIn takes effect even if it cannot be stored: a full disk is no reason to let a machine cook.
func (k *Keeper) stepIn(ctx context.Context, trip GuardTrip) error {
	slog.Warn("the thermal guard stops all work", "reason", trip.Reason)
	k.saved.Trip, k.saved.Stopped, k.saved.Warned, k.saved.PoweredOff, k.streaks = &trip, false, false, false, streaks{}
	k.show()
	return errors.Join(k.save(ctx, k.saved,
		&agents.Notice{Level: agents.LevelWarning, Problem: trip.Problem, Notify: "guard/" + trip.Reason}),
		k.stopAll(ctx))
}

func (k *Keeper) stopAll(ctx context.Context) error {
	if err := errors.Join(k.config.EndLoops(ctx, k.saved.Trip.Detail), k.config.Sessions.Halt(ctx)); err != nil {
		return err
	}
	k.saved.Stopped = true
	return k.save(ctx, k.saved, nil)
}

func (k *Keeper) stepBack(ctx context.Context, notice *agents.Notice) error {
	next := k.saved
	next.Trip, next.AwakeFor, k.streaks = nil, 0, streaks{}
	return k.save(ctx, next, notice)
}

// lastResort powers off a machine whose heat is not perch's. It tries once for each time that the guard steps in, so a
// faulty sensor cannot keep a machine from starting.
func (k *Keeper) lastResort(ctx context.Context, pastCeiling time.Duration) error {
	next := k.saved
	switch {
	case pastCeiling < sustained || next.PoweredOff:
		return nil
	case !next.Warned:
		next.Warned = true
		return k.save(ctx, next, &agents.Notice{Level: agents.LevelError, Notify: "guard/power_off",
			Problem: agents.Problem{
				Code: "powering_off",
				Detail: fmt.Sprintf("The machine is still at %v with all work stopped, so it is being powered off.",
					k.heat),
			}})
	case pastCeiling < sustained+lastWord:
		return nil
	}
	next.PoweredOff = true
	if err := k.save(ctx, next, nil); err != nil {
		return err
	}
	k.powerProblem = nil
	if err := k.config.System.powerOff(ctx); err != nil && ctx.Err() == nil {
		k.powerProblem = &agents.Problem{
			Code: "power_off_refused", Detail: fmt.Sprintf("The machine could not be powered off: %v.", err),
			Remedy: grantRemedy(GrantPowerOff),
		}
		return k.save(ctx, next,
			&agents.Notice{Level: agents.LevelError, Notify: "guard/refused", Problem: *k.powerProblem})
	}
	return nil
}

// liftPauses runs at every look, since a gate's refusal may reach its session after the guard has stepped back.
func (k *Keeper) liftPauses(ctx context.Context, sessions []agents.Session) {
	for _, state := range sessions {
		if slices.ContainsFunc(state.Pauses, func(p agents.Pause) bool { return p.Owner == pauseOwner }) {
			k.refused.Store(state.ID, true)
		}
	}
	for id := range k.refused.Range {
		k.refused.Delete(id)
		// The next look finds one that still waits.
		_, _ = k.config.Sessions.SetPause(ctx, agents.Caller{}, id.(string), pauseOwner, nil)
	}
}

// save stores a state, with a notice if there is one, and only then takes it on.
func (k *Keeper) save(ctx context.Context, next saved, notice *agents.Notice) error {
	err := k.config.Store.Write(ctx, func(tx *store.Tx) error {
		if err := tx.SetSetting("", settingsKey, next); err != nil || notice == nil {
			return err
		}
		return tx.Announce(notice)
	})
	if err == nil {
		k.saved = next
		k.show()
	}
	return err
}
