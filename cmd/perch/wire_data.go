package main

import (
	"context"
	"log/slog"

	"perch/node/api"
	"perch/node/doctor"
	"perch/store"
)

func wireData(_ context.Context, w *wiring) error {
	changed := func() { w.api.Topics.Changed("data") }
	daily := store.NewDaily(w.store, changed)
	w.api.Data = api.DataServices{Restart: func() {
		w.stop(errRestart)
	}, Store: w.store, Daily: daily, Changed: changed}
	w.doctor.Add("Backups", func(context.Context) doctor.Finding { return doctor.Backups(daily) })
	w.run(daily.Run)
	w.run(func(ctx context.Context) {
		if err := w.sessions.RestoreFiles(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("uploads could not be put back after a restore; the next start tries again", "err", err)
		}
	})
	return nil
}
