package api

// HistoryServices are what its routes call.
type HistoryServices struct{}

func (r routes) history(HistoryServices, *Topics) {}
