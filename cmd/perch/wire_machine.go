package main

import (
	"context"
	"log/slog"

	"perch/node/api"
)

func newLogger(w *wiring) *slog.Logger {
	level := slog.LevelInfo
	if w.flags.verbose {
		level = slog.LevelDebug
	}
	return slog.New(slog.NewTextHandler(w.cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
}

func wireMachine(_ context.Context, w *wiring) error {
	w.api.Machine = api.MachineServices{Name: w.flags.hostname, LocalURL: w.node.LocalURL, Tailnet: w.node.Tailnet, Loopback: w.node.Loopback}
	w.api.Doctor = api.DoctorServices{Doctor: &w.doctor}
	w.run(func(ctx context.Context) {
		news := announcer{out: w.cmd.OutOrStdout()}
		say(news.out, "Local:   %s (sign in with `perch open`)", w.node.LocalURL)
		for {
			now, changed := w.node.Tailnet.Status()
			news.tell(now)
			select {
			case <-changed:
				w.api.Topics.Changed("machine")
			case <-ctx.Done():
				return
			}
		}
	})
	return nil
}
