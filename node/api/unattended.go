package api

import (
	"context"
	"net/http"

	"perch/agents/loop"
	"perch/agents/schedule"
	"perch/node/access"
	"perch/node/host"
)

// UnattendedServices are what its routes call.
type UnattendedServices struct {
	Loops     *loop.Service
	Schedules *schedule.Service
	Host      *host.Keeper
}

// LoopList is the loops that have not ended.
type LoopList struct {
	Loops []loop.Loop `json:"loops"`
}

// ScheduleList is every schedule, the newest first.
type ScheduleList struct {
	Schedules []schedule.Schedule `json:"schedules"`
}

// ScheduleChanges pause or resume a schedule.
type ScheduleChanges struct {
	Paused bool `json:"paused"`
}

// InSchedule names a schedule in a route.
type InSchedule struct {
	ID string `path:"id"`
}

func (r routes) unattended(s UnattendedServices, _ *Topics) {
	r.loops(s.Loops)
	r.schedules(s.Schedules)
	r.host(s.Host)
}

func (r routes) loops(s *loop.Service) {
	type one = body[loop.Loop]
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/loops", id: "listLoops",
		doc: "List the loops that have not ended",
	},
		func(ctx context.Context, _ *struct{}) (*body[LoopList], error) {
			loops, err := s.Open(ctx)
			return reply(LoopList{loops}, err)
		})
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/sessions/{id}/loop", id: "getLoop",
		doc: "Get a session's last loop",
	},
		func(ctx context.Context, in *InSession) (*one, error) { return reply(s.Latest(ctx, in.ID)) })
	handle(r, op{
		permission: access.Owner, method: "POST", path: "/sessions/{id}/loop", id: "startLoop", doc: "Start a loop",
		status: http.StatusCreated,
	},
		func(ctx context.Context, in *struct {
			Command
			Body loop.NewLoop
		}) (*one, error) {
			return reply(s.Start(ctx, in.Key, in.ID, in.Body))
		})
	handle(r, op{permission: access.Owner, method: "POST", path: "/sessions/{id}/loop/stop", id: "stopLoop",
		doc:      "End a loop and its turn",
		tolerant: true},
		func(ctx context.Context, in *InSession) (*one, error) { return reply(s.Stop(ctx, in.ID)) })
	handle(r, op{
		permission: access.Owner, method: "POST", path: "/sessions/{id}/loop/resume", id: "resumeLoop",
		doc: "Let a paused loop go on",
	},
		func(ctx context.Context, in *InSession) (*one, error) { return reply(s.Resume(ctx, in.ID)) })
}

func (r routes) schedules(s *schedule.Service) {
	type one = body[schedule.Schedule]
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/schedules", id: "listSchedules",
		doc: "List schedules, with their runs",
	},
		func(ctx context.Context, _ *struct{}) (*body[ScheduleList], error) {
			schedules, err := s.List(ctx)
			return reply(ScheduleList{schedules}, err)
		})
	handle(r, op{
		permission: access.Owner, method: "POST", path: "/schedules", id: "addSchedule", doc: "Add a schedule",
		status: http.StatusCreated,
	},
		func(ctx context.Context, in *struct {
			Keyed
			Body schedule.NewSchedule
		}) (*one, error) {
			return reply(s.Add(ctx, in.Key, in.Body))
		})
	handle(r, op{
		permission: access.Owner, method: "PUT", path: "/schedules/{id}", id: "editSchedule",
		doc: "Replace what a schedule does and when",
	},
		func(ctx context.Context, in *struct {
			InSchedule
			Body schedule.NewSchedule
		}) (*one, error) {
			return reply(s.Edit(ctx, in.ID, in.Body))
		})
	handle(r, op{
		permission: access.Owner, method: "PATCH", path: "/schedules/{id}", id: "changeSchedule",
		doc: "Pause or resume a schedule",
	},
		func(ctx context.Context, in *struct {
			InSchedule
			Body ScheduleChanges
		}) (*one, error) {
			return reply(s.SetPaused(ctx, in.ID, in.Body.Paused))
		})
	handle(r, op{
		permission: access.Owner, method: "DELETE", path: "/schedules/{id}", id: "removeSchedule",
		doc: "Remove a schedule",
	},
		func(ctx context.Context, in *InSchedule) (*struct{}, error) { return nil, s.Remove(ctx, in.ID) })
}

func (r routes) host(k *host.Keeper) {
	type state = body[host.Host]
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/host", id: "getHost",
		doc: "Get how the machine stands with sleep and heat",
	},
		func(ctx context.Context, _ *struct{}) (*state, error) { return reply(k.State(ctx), nil) })
	handle(r, op{
		permission: access.Owner, method: "PATCH", path: "/host", id: "changeHost",
		doc: "Change the settings for sleep and heat",
	},
		func(ctx context.Context, in *struct{ Body host.HostChanges }) (*state, error) {
			return reply(k.Change(ctx, in.Body))
		})
	handle(r, op{
		permission: access.Owner, method: "POST", path: "/host/resume", id: "resumeHost",
		doc: "Take work again after the guard has stopped it",
	},
		func(ctx context.Context, _ *struct{}) (*state, error) { return reply(k.Resume(ctx)) })
}
