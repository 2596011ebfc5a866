package api

import (
	"context"

	"perch/agents/usage"
	"perch/node/access"
)

// UsageServices are what the route about tokens and cost calls.
type UsageServices struct{ Usage *usage.Service }

func (r routes) usage(s UsageServices, _ *Topics) {
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/usage", id: "getUsage",
		doc: "Report tokens and list-price cost for all time",
	},
		func(ctx context.Context, in *struct {
			Zone string `query:"zone" maxLength:"100" doc:"The IANA time zone of the days. The machine's by default."`
		}) (*body[usage.UsageReport], error) {
			return reply(s.Usage.Report(ctx, in.Zone))
		})
}
