package api

// UnattendedServices are what its routes call.
type UnattendedServices struct{}

func (r routes) unattended(UnattendedServices, *Topics) {}
