package schedule

import (
	"context"
	"net/http"

	"perch/agents/auth"
	"perch/agents/feature"
)

// ScheduleList is every schedule, the newest first.
type ScheduleList struct {
	Schedules []Schedule `json:"schedules"`
}

// ScheduleChanges pause or resume a schedule.
type ScheduleChanges struct {
	Paused bool `json:"paused"`
}

// InSchedule names a schedule in a route.
type InSchedule struct {
	ID string `path:"id"`
}

var ListSchedules = feature.Endpoint[struct{}, ScheduleList]{
	Permission: auth.Owner, Method: "GET", Path: "/schedules", ID: "listSchedules",
	Doc: "List schedules, with their runs",
}

// AddScheduleRequest is the request of AddSchedule.
type AddScheduleRequest struct {
	feature.Keyed
	Body NewSchedule
}

var AddSchedule = feature.Endpoint[AddScheduleRequest, Schedule]{
	Permission: auth.Owner, Method: "POST", Path: "/schedules", ID: "addSchedule", Doc: "Add a schedule",
	Status: http.StatusCreated,
}

// EditScheduleRequest is the request of EditSchedule.
type EditScheduleRequest struct {
	InSchedule
	Body NewSchedule
}

var EditSchedule = feature.Endpoint[EditScheduleRequest, Schedule]{
	Permission: auth.Owner, Method: "PUT", Path: "/schedules/{id}", ID: "editSchedule",
	Doc: "Replace what a schedule does and when",
}

// ChangeScheduleRequest is the request of ChangeSchedule.
type ChangeScheduleRequest struct {
	InSchedule
	Body ScheduleChanges
}

var ChangeSchedule = feature.Endpoint[ChangeScheduleRequest, Schedule]{
	Permission: auth.Owner, Method: "PATCH", Path: "/schedules/{id}", ID: "changeSchedule",
	Doc: "Pause or resume a schedule",
}

var RemoveSchedule = feature.Endpoint[InSchedule, feature.Nothing]{
	Permission: auth.Owner, Method: "DELETE", Path: "/schedules/{id}", ID: "removeSchedule", Doc: "Remove a schedule",
}

func (s *Service) routes() []feature.Route {
	return []feature.Route{
		feature.Serve(ListSchedules, func(ctx context.Context, _ *struct{}) (ScheduleList, error) {
			schedules, err := s.List(ctx)
			return ScheduleList{schedules}, err
		}),
		feature.Serve(AddSchedule, func(ctx context.Context, in *AddScheduleRequest) (Schedule, error) {
			return s.Add(ctx, in.Key, in.Body)
		}),
		feature.Serve(EditSchedule, func(ctx context.Context, in *EditScheduleRequest) (Schedule, error) {
			return s.Edit(ctx, in.ID, in.Body)
		}),
		feature.Serve(ChangeSchedule, func(ctx context.Context, in *ChangeScheduleRequest) (Schedule, error) {
			return s.SetPaused(ctx, in.ID, in.Body.Paused)
		}),
		feature.Serve(RemoveSchedule, func(ctx context.Context, in *InSchedule) (feature.Nothing, error) {
			return nil, s.Remove(ctx, in.ID)
		}),
	}
}
