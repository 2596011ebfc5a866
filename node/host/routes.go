package host

import (
	"context"

	"perch/agents/auth"
	"perch/agents/feature"
)

var GetHost = feature.Endpoint[struct{}, Host]{
	Permission: auth.Owner, Method: "GET", Path: "/host", ID: "getHost",
	Doc: "Get how the machine stands with sleep and heat",
}

var ChangeHost = feature.Endpoint[feature.Body[HostChanges], Host]{
	Permission: auth.Owner, Method: "PATCH", Path: "/host", ID: "changeHost",
	Doc: "Change the settings for sleep and heat",
}

var ResumeHost = feature.Endpoint[struct{}, Host]{
	Permission: auth.Owner, Method: "POST", Path: "/host/resume", ID: "resumeHost",
	Doc: "Take work again after the guard has stopped it",
}

func (k *Keeper) routes() []feature.Route {
	return []feature.Route{
		feature.Serve(GetHost, func(ctx context.Context, _ *struct{}) (Host, error) { return k.State(ctx), nil }),
		feature.Serve(ChangeHost, func(ctx context.Context, in *feature.Body[HostChanges]) (Host, error) {
			return k.Change(ctx, in.Body)
		}),
		feature.Serve(ResumeHost, func(ctx context.Context, _ *struct{}) (Host, error) { return k.Resume(ctx) }),
	}
}
