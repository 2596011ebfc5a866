package api

// TelegramServices are what its routes call.
type TelegramServices struct{}

func (r routes) telegram(TelegramServices, *Topics) {}
