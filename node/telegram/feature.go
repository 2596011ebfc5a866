package telegram

import (
	"context"

	"perch/agents/feature"
	"perch/agents/health"
)

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Routes: s.routes(),
		Work:   []func(context.Context){s.Run},
		Checks: health.One("Telegram", s.examine),
	}
}

func (s *Service) examine(ctx context.Context) health.Finding {
	switch status, err := s.Status(ctx); {
	case err != nil:
		return health.Fail("The pairings cannot be read: "+err.Error()+".", "Check the data folder's disk.")
	case status.Problem != nil:
		return health.Warn(status.Problem.Detail, status.Problem.Remedy)
	case status.Token == "none":
		return health.Info("No bot is connected.", "Paste a bot's token in the app's settings, under Telegram.")
	case status.Bot == "":
		return health.Info("The bot is connecting.", "")
	default:
		return health.OK("polling as @%s", status.Bot)
	}
}
