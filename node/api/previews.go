package api

// PreviewsServices are what its routes call.
type PreviewsServices struct{}

func (r routes) previews(PreviewsServices, *Topics) {}
