package main

import (
	"context"
	"path/filepath"
	"strings"

	"perch/agents"
	"perch/agents/provider"
	"perch/agents/session"
	"perch/agents/usage"
	"perch/node/doctor"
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
	w.doctor.Add("Keys", func(ctx context.Context) doctor.Finding {
		list, err := accounts.List(ctx)
		if err != nil {
			return doctor.Fail("The accounts cannot be read: "+err.Error()+".", "Check the data folder's disk.")
		}
		var details, remedies []string
		for _, one := range list.Accounts {
			if p := one.Problem; p != nil && p.Code == agents.CodeSecretMissing {
				details, remedies = append(details, p.Detail), append(remedies, p.Remedy)
			}
		}
		if len(details) > 0 {
			return doctor.Warn(strings.Join(details, " "), strings.Join(remedies, " "))
		}
		return doctor.OK("no provider or account lacks one")
	})
	return nil
}
