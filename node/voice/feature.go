package voice

import (
	"cmp"
	"context"

	"perch/agents/feature"
	"perch/agents/health"
)

// Feature plugs it into the server. changed is called when the settings have changed.
func (s *Service) Feature(changed func()) feature.Feature {
	return feature.Feature{
		Routes: s.routes(changed),
		Work:   []func(context.Context){s.Sweep},
		Checks: health.One("Voice", s.examine),
	}
}

func (s *Service) examine(ctx context.Context) health.Finding {
	switch status, err := s.Status(ctx); {
	case err != nil:
		return health.Fail("The settings cannot be read: "+err.Error()+".", "Check the data folder's disk.")
	case status.Problem == nil:
		return health.OK("transcribed with %s", cmp.Or(status.ModelFile, status.URL))
	case status.Engine == "off":
		return health.Info(status.Problem.Detail, status.Problem.Remedy)
	default:
		return health.Warn(status.Problem.Detail, status.Problem.Remedy)
	}
}
