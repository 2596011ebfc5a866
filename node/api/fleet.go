package api

// FleetServices are what its routes call.
type FleetServices struct{}

func (r routes) fleet(FleetServices, *Topics) {}
