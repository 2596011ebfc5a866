package evidence

import (
	"context"

	"perch/agents/auth"
	"perch/agents/feature"
	"perch/agents/session"
)

var GetCheck = feature.Endpoint[feature.InSession, CheckStatus]{
	Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/check", ID: "getCheck",
	Doc: "Say how the project's check stands on the files as they are",
}

// SetCheckRequest is the request of SetCheck.
type SetCheckRequest struct {
	feature.InSession
	Body CheckCommand
}

var SetCheck = feature.Endpoint[SetCheckRequest, CheckStatus]{
	Permission: auth.Owner, Method: "PUT", Path: "/sessions/{id}/check", ID: "setCheck",
	Doc: "Set the check of the session's repository or folder",
}

var ListRuns = feature.Endpoint[feature.InSession, CommandRuns]{
	Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/evidence", ID: "listEvidence",
	Doc: "List the person's and the agent's last commands, with the files that each ran on",
}

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Routes: []feature.Route{
			feature.Serve(GetCheck, func(ctx context.Context, in *feature.InSession) (CheckStatus, error) {
				return s.Check(ctx, in.ID)
			}),
			feature.Serve(SetCheck, func(ctx context.Context, in *SetCheckRequest) (CheckStatus, error) {
				return s.SetCheck(ctx, in.ID, in.Body.Command)
			}),
			feature.Serve(ListRuns, func(ctx context.Context, in *feature.InSession) (CommandRuns, error) {
				return s.Runs(ctx, in.ID)
			}),
		},
		Work:     []func(context.Context){s.run},
		Sessions: session.Hooks{Watch: s.watch},
	}
}
