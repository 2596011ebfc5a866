package api

// LANServices are what its routes call.
type LANServices struct{}

func (r routes) lan(LANServices, *Topics) {}
