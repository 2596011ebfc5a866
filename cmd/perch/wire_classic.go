package main

import (
	"context"
	"log/slog"

	"perch/node/api"
	"perch/node/classic"
)

func wireClassic(_ context.Context, w *wiring) error {
	classic.Register(w.router, w.sessions, w.store)
	w.api.Data = api.DataServices{
		Restart: func() { w.stop(errRestart) },
		Import: func(ctx context.Context, request classic.ImportRequest) (classic.ImportReport, error) {
			return classic.Import(ctx, w.sessions, w.store, request)
		},
	}
	w.run(func(ctx context.Context) {
		if err := w.sessions.RestoreFiles(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("uploads could not be put back after a restore; the next start tries again", "err", err)
		}
	})
	return nil
}
