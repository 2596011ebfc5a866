package classic

import (
	"context"

	"perch/agents"
)

// repeated is an event that has every socket send a frame again. The protocol confirms a request even if it changes
// nothing, and such a request leaves no other event to follow.
type repeated struct {
	Frame string `json:"frame"`
}

func (*repeated) Kind() string { return "classic_repeated" }

func (s *server) repeat(ctx context.Context, id, frameType string) error {
	_, err := s.sessions.Record(ctx, agents.Caller{}, id, &repeated{frameType}, nil)
	return err
}

func sameSwitches(a, b agents.Spec) bool {
	return a.AutoApproveWrites == b.AutoApproveWrites && a.AutoApproveCommands == b.AutoApproveCommands
}
