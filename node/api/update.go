package api

// UpdateServices are what its routes call.
type UpdateServices struct{}

func (r routes) update(UpdateServices, *Topics) {}
