package update

import (
	"context"

	"perch/agents/feature"
	"perch/agents/health"
)

// Feature plugs it into the server. staged is called when a release is ready to take the server's place.
func (u *Updater) Feature(staged func()) feature.Feature {
	run := func(ctx context.Context) {
		if u.Run(ctx) {
			staged()
		}
	}
	return feature.Feature{
		Routes: u.routes(), Work: []func(context.Context){run}, Checks: health.One("Updates", u.examine),
	}
}

func (u *Updater) examine(context.Context) health.Finding {
	s := u.Status()
	switch {
	case s.Manual != nil:
		return health.Info(s.Manual.Detail, s.Manual.Remedy)
	case s.Problem != nil:
		return health.Warn(s.Problem.Detail, s.Problem.Remedy)
	}
	return health.OK("%s, on the %s channel", s.Version, s.Channel)
}
