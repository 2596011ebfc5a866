package fleet

import (
	"context"
	"slices"

	"perch/agents/auth"
	"perch/agents/feature"
	"perch/node/host"
	"perch/node/status"
)

// MachineList is the fleet as one machine sees it.
type MachineList struct {
	Machines []Member `json:"machines" doc:"This machine, and then the others by name."`
}

// MachineName names a device of the tailnet.
type MachineName struct {
	Name string `json:"name" minLength:"1" maxLength:"1000" doc:"Its short or full name, its address, or a link to it."`
}

// MachineDecision is the owner's word on a machine.
type MachineDecision struct {
	Trusted bool `json:"trusted" doc:"True confirms it, and false ignores it."`
}

// MachineVitals is how a machine is doing.
type MachineVitals struct {
	host.Vitals
	Path string `json:"path,omitempty" enum:"direct,relayed" doc:"How the caller's device reaches it. Absent off the tailnet."`
}

var ListMachines = feature.Endpoint[struct{}, MachineList]{
	Permission: auth.Owner, Method: "GET", Path: "/machines", ID: "listMachines", Doc: "List the fleet",
}

func (f *Fleet) routes() []feature.Route {
	list := func(err error) (MachineList, error) { return MachineList{f.Members()}, err }
	return []feature.Route{
		feature.Handle(feature.Op{
			Permission: auth.Peer, Method: "GET", Path: "/hello", ID: "hello",
			Doc: "Tell a device of the tailnet that this is a perch",
		}, func(ctx context.Context, _ *struct{}) (Hello, error) {
			return f.Hello(auth.PrincipalOf(ctx).DeviceID), nil
		}),
		feature.Serve(ListMachines, func(ctx context.Context, _ *struct{}) (MachineList, error) {
			onLAN := auth.PrincipalOf(ctx).Door == auth.DoorLAN
			return MachineList{slices.DeleteFunc(slices.Clone(f.Members()), func(m Member) bool {
				return onLAN && !m.Self
			})}, nil
		}),
		feature.Handle(feature.Op{
			Permission: auth.Admin, Method: "POST", Path: "/machines", ID: "addMachine",
			Doc: "Trust a machine by its name",
		}, func(ctx context.Context, in *feature.Body[MachineName]) (MachineList, error) {
			return list(f.Add(ctx, in.Body.Name))
		}),
		feature.Handle(feature.Op{
			Permission: auth.Admin, Method: "PATCH", Path: "/machines/{id}", ID: "decideMachine",
			Doc: "Confirm or ignore a machine",
		}, func(ctx context.Context, in *struct {
			ID   string `path:"id"`
			Body MachineDecision
		}) (MachineList, error) {
			return list(f.Decide(ctx, in.ID, in.Body.Trusted))
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: "/machine/vitals", ID: "getVitals",
			Doc: "Get this machine's CPU, memory, disk, load and uptime",
		}, func(ctx context.Context, _ *struct{}) (MachineVitals, error) {
			return MachineVitals{host.ReadVitals(ctx, f.config.Data), f.pathTo(ctx, auth.PrincipalOf(ctx))}, nil
		}),
	}
}

func (f *Fleet) pathTo(ctx context.Context, caller auth.Principal) string {
	if caller.Door != auth.DoorTailnet {
		return ""
	}
	view, _ := f.config.Tailnet.View(ctx) // Without one the path is unknown.
	switch i := slices.IndexFunc(view.Peers, func(p status.Peer) bool { return p.ID == caller.DeviceID }); {
	case i < 0:
		return ""
	case view.Peers[i].Direct:
		return "direct"
	}
	return "relayed"
}
