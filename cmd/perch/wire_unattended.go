package main

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"perch/agents/loop"
	"perch/agents/schedule"
	"perch/node/api"
	"perch/node/doctor"
	"perch/node/host"
)

func wireUnattended(ctx context.Context, w *wiring) error {
	accounts := w.api.Accounts.Service
	topic := func(name string) func() { return func() { w.api.Topics.Changed(name) } }
	failover := func(ctx context.Context) bool {
		list, err := accounts.List(ctx)
		return err == nil && list.Failover
	}
	loops, err := loop.New(ctx, loop.Config{Store: w.store, Sessions: w.sessions, Changed: topic("loops"),
		// Sharing is wired later, and before any loop runs.
		GuestEdits: func(ctx context.Context, id string) bool { return w.api.Shares.Shares.GuestEdits(ctx, id) },
		Failover:   failover})
	if err != nil {
		return err
	}
	schedules := schedule.New(schedule.Config{Store: w.store, Sessions: w.sessions, Loops: loops, Account: accounts.Get,
		Failover: failover, Now: time.Now, Changed: topic("schedules")})
	keeper, err := host.NewKeeper(ctx, host.Config{
		Store: w.store, Sessions: w.sessions, System: host.ThisSystem(),
		Marker: filepath.Join(w.data, "sleep-disabled"), EndLoops: loops.EndAll, Now: time.Now, Changed: topic("host"),
		Looping: func(ctx context.Context) bool {
			open, _ := loops.Open(ctx) // The next look reads them again.
			return slices.ContainsFunc(open, func(l loop.Loop) bool {
				return l.State != loop.Paused && l.State != loop.Asking
			})
		}})
	if err != nil {
		return err
	}
	w.sessions.AddGate(keeper.Gate())
	w.api.Unattended = api.UnattendedServices{Loops: loops, Schedules: schedules, Host: keeper}
	w.doctor.Add("Sleep and heat", func(ctx context.Context) doctor.Finding { return checkHost(keeper.State(ctx)) })
	w.run(loops.Run)
	w.run(schedules.Run)
	w.run(keeper.Run)
	return nil
}

func checkHost(state host.Host) doctor.Finding {
	switch {
	case state.Trip != nil:
		return doctor.Warn(state.Trip.Detail, "Run `perch host resume` to take work again.")
	case len(state.Problems) > 0 && (state.Guard || state.LidShut):
		return doctor.Warn(state.Problems[0].Detail, state.Problems[0].Remedy)
	case len(state.Problems) > 0: // A server that never sleeps has nothing to hold.
		return doctor.Info(state.Problems[0].Detail, state.Problems[0].Remedy)
	}
	return doctor.OK("keep awake: %s; thermal guard: %s", state.Awake, onOff(state.Guard))
}

func unattendedCommands(g *globals) []*cobra.Command {
	return []*cobra.Command{newLoopCommand(g), newScheduleCommand(g), newHostCommand(g)}
}
