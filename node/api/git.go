package api

// GitServices are what its routes call.
type GitServices struct{}

func (r routes) git(GitServices, *Topics) {}
