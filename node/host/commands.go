package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"perch/agents"
)

// State is how the machine stands, with a fresh reading of its heat.
func (k *Keeper) State(ctx context.Context) Host {
	host := *k.shown.Load()
	host.Heat = k.config.System.heat(ctx)
	if host.Heat == nil && host.Guard {
		host.Problems = append(slices.Clip(host.Problems), agents.Problem{Code: "no_sensor",
			Detail: "This machine has no temperature sensor that perch can read.",
			Remedy: "Only a cap on time awake can guard it."})
	}
	return host
}

// Change stores settings and applies them. A hold that is switched on is tried at once, so a refusal shows now and not
// in the night.
func (k *Keeper) Change(ctx context.Context, changes HostChanges) (Host, error) {
	ctx = context.WithoutCancel(ctx)
	err := k.look(ctx, func() (err error) {
		next := k.saved
		if next.HostSettings, err = next.with(changes); err != nil {
			return err
		} else if err := k.save(ctx, next, nil); err != nil {
			return err
		}
		if changes.Awake != nil {
			k.try(ctx, &k.awake, next.Awake != awakeOff)
		}
		if changes.LidShut != nil {
			k.try(ctx, &k.lid, next.LidShut)
		}
		if changes.PowerOff != nil {
			k.powerProblem = nil
		}
		return nil
	})
	return k.State(ctx), err
}

func (k *Keeper) try(ctx context.Context, h *hold, on bool) {
	h.retryAt, h.err = time.Time{}, nil
	h.set(ctx, on, k.config.Now())
}

// Resume has the guard step back. If the machine is still hot, it steps in again after a minute.
func (k *Keeper) Resume(ctx context.Context) (Host, error) {
	ctx = context.WithoutCancel(ctx)
	err := k.look(ctx, func() error {
		if k.saved.Trip == nil {
			return nil
		}
		return k.stepBack(ctx, nil)
	})
	return k.State(ctx), err
}

func (k *Keeper) problems() []agents.Problem {
	problems := []agents.Problem{}
	if err := k.awake.err; err != nil {
		remedy := "If it sleeps by itself, switch that off in its power settings."
		if !errors.Is(err, errMissing) && !k.config.System.mac() {
			remedy = grantRemedy(GrantLid)
		}
		problems = append(problems, agents.Problem{
			Code: "cannot_hold", Detail: fmt.Sprintf("The machine cannot be kept awake: %v.", err), Remedy: remedy,
		})
	}
	if err := k.lid.err; err != nil && k.lid.wakeLock != nil {
		problems = append(problems, agents.Problem{
			Code: "sleep_disabled", Detail: fmt.Sprintf("Sleep is still switched off: %v.", err),
			Remedy: "Run `sudo " + macEnableSleep + "`.",
		})
	} else if err != nil {
		problems = append(problems, agents.Problem{
			Code: "lid_refused", Detail: fmt.Sprintf("Shutting the lid still puts the machine to sleep: %v.", err),
			Remedy: grantRemedy(GrantLid),
		})
	}
	if k.powerProblem != nil {
		problems = append(problems, *k.powerProblem)
	}
	return problems
}
