package api

import (
	"context"

	"perch/agents/auth"
	"perch/agents/eventlog"
	"perch/agents/feature"
	"perch/agents/session"
)

func eventRoutes(m *session.Manager) []feature.Route {
	return []feature.Route{
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/events", ID: "listEvents",
			Doc: "Read a page of events; by default the last turns",
		}, func(ctx context.Context, in *struct {
			feature.InSession
			Before int64  `query:"before" minimum:"0" doc:"Page backwards from this seq."`
			After  int64  `query:"after" minimum:"-1" default:"-1" doc:"Page forwards from this seq; 0 is the start."`
			Epoch  string `query:"epoch" doc:"Refuse with epoch_changed if the database is another."`
		}) (eventlog.Page, error) {
			if in.After >= 0 {
				return m.EventsAfter(ctx, in.ID, in.Epoch, in.After)
			}
			return m.EventsBefore(ctx, in.ID, in.Epoch, in.Before)
		}),
	}
}
