package api

// AccountServices are what its routes call.
type AccountServices struct{}

func (r routes) accounts(AccountServices, *Topics) {}
