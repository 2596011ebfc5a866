package main

import (
	"context"
	"path/filepath"

	"perch/agents"
	"perch/agents/provider"
	"perch/agents/session"
	"perch/agents/usage"
)

func wireProviders(_ context.Context, w *wiring, config *session.Config) error {
	accounts := w.api.Accounts.Service
	providers := provider.New(provider.Config{
		Store: w.store, Accounts: accounts, Environ: config.Environ, Preamble: filepath.Join(w.data, "provider-env.sh"),
		Sessions: func() *session.Manager { return w.sessions },
		Price:    func(model string) *agents.Price { return usage.Price(pricePath(w.data), model) },
	})
	accounts.UseProviders(providers)
	config.Provider, w.api.Providers.Service = providers.Describe, providers
	w.run(providers.Run)
	return nil
}
