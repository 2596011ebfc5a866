package api

// SharesServices are what its routes call.
type SharesServices struct{}

func (r routes) shares(SharesServices, *Topics) {}
