package api

import (
	"context"

	"perch/node/access"
	"perch/node/doctor"
)

// DoctorServices are what the routes about the server's health call.
type DoctorServices struct {
	Doctor *doctor.Doctor
}

func (r routes) doctor(s DoctorServices, _ *Topics) {
	handle(r, op{permission: access.Owner, method: "POST", path: "/doctor", id: "examine",
		doc:      "Run every health check, which changes nothing",
		harmless: true},
		func(ctx context.Context, _ *struct{}) (*body[doctor.Checkup], error) {
			return reply(s.Doctor.Examine(ctx), nil)
		})
}
