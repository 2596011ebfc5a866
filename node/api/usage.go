package api

// UsageServices are what its routes call.
type UsageServices struct{}

func (r routes) usage(UsageServices, *Topics) {}
