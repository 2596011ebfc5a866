package api

import (
	"context"
	"slices"

	"perch/node/access"
	"perch/node/fleet"
	"perch/node/host"
	"perch/node/lan"
	"perch/node/status"
)

// FleetServices are what the routes about the fleet call.
type FleetServices struct {
	Fleet *fleet.Fleet
	View  func(context.Context) (status.View, error)
	// Data is the data folder.
	Data string
}

// MachineList is the fleet as one machine sees it.
type MachineList struct {
	Machines []fleet.Member `json:"machines" doc:"This machine, and then the others by name."`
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

func (r routes) fleet(s FleetServices, _ *Topics) {
	list := func(err error) (*body[MachineList], error) { return reply(MachineList{s.Fleet.Members()}, err) }
	handle(r, op{
		permission: access.Peer, method: "GET", path: "/hello", id: "hello",
		doc: "Tell a device of the tailnet that this is a perch",
	},
		func(ctx context.Context, _ *struct{}) (*body[fleet.Hello], error) {
			return reply(s.Fleet.Hello(access.PrincipalOf(ctx).DeviceID), nil)
		})
	handle(r, op{permission: access.Owner, method: "GET", path: "/machines", id: "listMachines", doc: "List the fleet"},
		func(ctx context.Context, _ *struct{}) (*body[MachineList], error) {
			onLAN := access.PrincipalOf(ctx).Door == lan.DoorName
			return reply(MachineList{slices.DeleteFunc(slices.Clone(s.Fleet.Members()), func(m fleet.Member) bool {
				return onLAN && !m.Self
			})}, nil)
		})
	handle(r, op{
		permission: access.Admin, method: "POST", path: "/machines", id: "addMachine",
		doc: "Trust a machine by its name",
	},
		func(ctx context.Context, in *struct{ Body MachineName }) (*body[MachineList], error) {
			return list(s.Fleet.Add(ctx, in.Body.Name))
		})
	handle(r, op{
		permission: access.Admin, method: "PATCH", path: "/machines/{id}", id: "decideMachine",
		doc: "Confirm or ignore a machine",
	},
		func(ctx context.Context, in *struct {
			ID   string `path:"id"`
			Body MachineDecision
		}) (*body[MachineList], error) {
			return list(s.Fleet.Decide(ctx, in.ID, in.Body.Trusted))
		})
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/machine/vitals", id: "getVitals",
		doc: "Get this machine's CPU, memory, disk, load and uptime",
	},
		func(ctx context.Context, _ *struct{}) (*body[MachineVitals], error) {
			return reply(MachineVitals{host.ReadVitals(ctx, s.Data), s.pathTo(ctx, access.PrincipalOf(ctx))}, nil)
		})
}

func (s FleetServices) pathTo(ctx context.Context, caller access.Principal) string {
	if caller.Door != access.DoorTailnet {
		return ""
	}
	view, _ := s.View(ctx) // Without one the path is unknown.
	switch i := slices.IndexFunc(view.Peers, func(p status.Peer) bool { return p.ID == caller.DeviceID }); {
	case i < 0:
		return ""
	case view.Peers[i].Direct:
		return "direct"
	}
	return "relayed"
}
