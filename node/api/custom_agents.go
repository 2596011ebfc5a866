package api

// CustomAgentServices are what its routes call.
type CustomAgentServices struct{}

func (r routes) customAgents(CustomAgentServices, *Topics) {}
