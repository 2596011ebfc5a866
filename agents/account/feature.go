package account

import (
	"context"
	"strings"

	"perch/agents"
	"perch/agents/feature"
	"perch/agents/health"
	"perch/agents/session"
)

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Routes:   s.routes(),
		Work:     []func(context.Context){s.Run},
		Checks:   health.One("Keys", s.checkKeys),
		Sessions: session.Hooks{Spec: s.resolve, Launch: s.prepare},
	}
}

func (s *Service) checkKeys(ctx context.Context) health.Finding {
	list, err := s.List(ctx)
	if err != nil {
		return health.Fail("The accounts cannot be read: "+err.Error()+".", "Check the data folder's disk.")
	}
	var details, remedies []string
	for _, one := range list.Accounts {
		if p := one.Problem; p != nil && p.Code == agents.CodeSecretMissing {
			details, remedies = append(details, p.Detail), append(remedies, p.Remedy)
		}
	}
	if len(details) > 0 {
		return health.Warn(strings.Join(details, " "), strings.Join(remedies, " "))
	}
	return health.OK("no provider or account lacks one")
}
