package api

// PushServices are what its routes call.
type PushServices struct{}

func (r routes) push(PushServices, *Topics) {}
