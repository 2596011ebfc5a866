package api

import (
	"context"

	"perch/agents/session"
	"perch/node/access"
)

func (r routes) events(m *session.Manager) {
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/sessions/{id}/events", id: "listEvents",
		doc: "Read a page of events; by default the last turns",
	},
		func(ctx context.Context, in *struct {
			InSession
			Before int64  `query:"before" minimum:"0" doc:"Page backwards from this seq."`
			After  int64  `query:"after" minimum:"-1" default:"-1" doc:"Page forwards from this seq; 0 is the start."`
			Epoch  string `query:"epoch" doc:"Refuse with epoch_changed if the database is another."`
		}) (*body[session.Page], error) {
			if in.After >= 0 {
				return reply(m.EventsAfter(ctx, in.ID, in.Epoch, in.After))
			}
			return reply(m.EventsBefore(ctx, in.ID, in.Epoch, in.Before))
		})
}
