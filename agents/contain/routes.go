package contain

import (
	"context"
	"slices"

	"perch/agents/auth"
	"perch/agents/contain/box"
	"perch/agents/feature"
	"perch/agents/hosts"
)

// Containment is what a session's contained programs have reached.
type Containment struct {
	Reached    []box.Reach `json:"reached" doc:"Each host once, as it last fared, the latest first."`
	Registries []string    `json:"registries" doc:"They are always open, as the model's own hosts are."`
}

var Describe = feature.Endpoint[feature.InSession, Containment]{
	Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/containment", ID: "getContainment",
	Doc: "List the hosts that a contained session has reached or was refused",
}

func (s *Service) describe(ctx context.Context, in *feature.InSession) (Containment, error) {
	state, err := s.Sessions.Get(ctx, in.ID)
	if err != nil {
		return Containment{}, err
	}
	c, seen := Containment{Reached: []box.Reach{}, Registries: hosts.Registries}, map[string]bool{}
	for _, reach := range slices.Backward(box.Reached(s.state, state.ID)) {
		if !seen[reach.Host] {
			seen[reach.Host], c.Reached = true, append(c.Reached, reach)
		}
	}
	return c, nil
}
