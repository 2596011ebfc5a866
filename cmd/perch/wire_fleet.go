package main

import (
	"context"

	"perch/node/api"
	"perch/node/fleet"
)

func wireFleet(ctx context.Context, w *wiring) error {
	machines, err := fleet.Open(ctx, fleet.Config{
		Store: w.store, Tailnet: w.node.Tailnet, Greet: fleet.Greeter(w.node.Tailnet.DialPeer),
		Name: w.flags.hostname, LocalURL: w.node.LocalURL, Version: w.api.Version,
		Changed: func() { w.api.Topics.Changed("machines") },
	})
	if err != nil {
		return err
	}
	w.router.TrustFleet(machines.Trusts)
	w.api.Fleet = api.FleetServices{Fleet: machines, View: w.node.Tailnet.View, Data: w.data}
	w.run(machines.Run)
	return nil
}
