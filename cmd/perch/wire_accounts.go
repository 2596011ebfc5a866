package main

import (
	"context"
	"path/filepath"

	"perch/agents/account"
	"perch/agents/session"
)

func wireAccounts(ctx context.Context, w *wiring, config *session.Config) error {
	accounts, err := account.New(ctx, account.Config{
		Store: w.store, Dir: filepath.Join(w.data, "accounts"), Environ: config.Environ, Drivers: config.Drivers,
		Sessions: func() *session.Manager { return w.sessions },
		Changed:  func() { w.api.Topics.Changed("accounts") },
	})
	if err != nil {
		return err
	}
	config.Accounts, w.api.Accounts.Service = accounts, accounts
	w.run(accounts.Run)
	return nil
}
