package usage

import (
	"context"

	"perch/agents/auth"
	"perch/agents/feature"
)

// GetUsageRequest is the request of GetUsage.
type GetUsageRequest struct {
	Zone string `query:"zone" maxLength:"100" doc:"The IANA time zone of the days. The machine's by default."`
}

var GetUsage = feature.Endpoint[GetUsageRequest, UsageReport]{
	Permission: auth.Owner, Method: "GET", Path: "/usage", ID: "getUsage",
	Doc: "Report tokens and list-price cost for all time",
}

func (s *Service) routes() []feature.Route {
	return []feature.Route{
		feature.Serve(GetUsage, func(ctx context.Context, in *GetUsageRequest) (UsageReport, error) {
			return s.Report(ctx, in.Zone)
		}),
	}
}
