package lan

import (
	"context"
	"strings"

	"perch/agents/feature"
	"perch/agents/health"
)

// Feature plugs it into the server.
func (d *Door) Feature() feature.Feature {
	return feature.Feature{
		Routes: d.routes(),
		Work:   []func(context.Context){d.Run},
		Checks: health.One("LAN", d.examine),
	}
}

func (d *Door) examine(context.Context) health.Finding {
	s := d.Status()
	switch {
	case !s.On:
		return health.OK("The LAN door is off.")
	case s.Problem != nil:
		return health.Warn(s.Problem.Detail, s.Problem.Remedy)
	case s.LockedUntil != nil:
		return health.Warn("The LAN door takes no PIN for now, after too many wrong ones.",
			"If they were yours, run `perch lan unlock`.")
	}
	return health.OK("The LAN door is at %s.", strings.Join(s.URLs, " and "))
}
