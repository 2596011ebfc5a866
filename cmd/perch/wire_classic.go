package main

import (
	"context"

	"perch/node/classic"
)

func wireClassic(_ context.Context, w *wiring) error {
	classic.Register(w.router, w.sessions, w.store)
	w.api.Data.Import = func(ctx context.Context, request classic.ImportRequest) (classic.ImportReport, error) {
		return classic.Import(ctx, w.sessions, w.store, request)
	}
	return nil
}
