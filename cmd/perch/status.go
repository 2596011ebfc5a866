package main

import (
	"context"
	"log/slog"
	"os"

	"perch/cmd/perch/cli"
	"perch/node/logs"
	"perch/node/status"
)

// reportStatus passes each change of the tailnet node to the console, the log and open apps.
func reportStatus(ctx context.Context, w *server) {
	news := cli.Announcer{Out: w.cmd.OutOrStdout()}
	w.node.Log.Record(slog.LevelInfo, "perch started", "version", w.Build.Version, "pid", os.Getpid(),
		"local_url", w.node.LocalURL)
	cli.Say(news.Out, "Local:   %s (sign in with `perch open`)", w.node.LocalURL)
	for {
		now, changed := w.node.Tailnet.Status()
		recordStatus(w.node.Log, news.Last, now)
		news.Tell(now)
		select {
		case <-changed:
			w.topics.Changed("machine")
		case <-ctx.Done():
			return
		}
	}
}

func recordStatus(log *logs.Log, last, now status.Tailnet) {
	if now.State != last.State || now.URL != last.URL {
		log.Record(slog.LevelInfo, "tailnet", "state", now.State, "url", now.URL)
	}
	for _, p := range cli.ProblemsOnlyIn(now, last) {
		log.Record(slog.LevelWarn, "tailnet problem", "code", p.Code, "detail", p.Detail, "remedy", p.Remedy)
	}
	for _, p := range cli.ProblemsOnlyIn(last, now) {
		log.Record(slog.LevelInfo, "tailnet problem gone", "code", p.Code)
	}
}
