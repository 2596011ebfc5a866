package api

// VoiceServices are what its routes call.
type VoiceServices struct{}

func (r routes) voice(VoiceServices, *Topics) {}
