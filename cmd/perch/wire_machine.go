package main

import (
	"context"
	"log/slog"
	"os"
	"slices"

	"perch/node/access"
	"perch/node/api"
	"perch/node/doctor"
	"perch/node/logs"
	"perch/node/monitor"
	"perch/node/status"
)

func wireMachine(ctx context.Context, w *wiring) error {
	w.api.Machine = api.MachineServices{
		Name: w.flags.hostname, LocalURL: w.node.LocalURL, Tailnet: w.node.Tailnet, Loopback: w.node.Loopback,
	}
	w.run(func(ctx context.Context) { reportStatus(ctx, w) })
	tailnet := func() status.Tailnet {
		now, _ := w.node.Tailnet.Status()
		return now
	}

	w.api.Doctor = api.DoctorServices{Doctor: &w.doctor}
	w.doctor.AddMany("Tailnet", func(context.Context) []doctor.Finding { return doctor.Tailnet(tailnet()) })
	w.doctor.AddMany("Agents", func(context.Context) []doctor.Finding {
		return doctor.Agents(w.sessions.Installations(0))
	})
	w.doctor.Add("Disk", func(ctx context.Context) doctor.Finding { return doctor.Disk(ctx, w.data) })
	w.doctor.Add("Database", func(ctx context.Context) doctor.Finding { return doctor.Database(ctx, w.store) })

	activity, err := monitor.New(ctx, monitor.Config{Store: w.store, Tailnet: tailnet, Version: buildVersion()})
	if err != nil {
		return err
	}
	w.router.Handle("GET /metrics", access.Owner, activity)
	w.run(activity.Run)
	return nil
}

// reportStatus passes each change of the tailnet node to the console, the log and open apps.
func reportStatus(ctx context.Context, w *wiring) {
	news := announcer{out: w.cmd.OutOrStdout()}
	w.node.Log.Record(slog.LevelInfo, "perch started", "version", buildVersion(), "pid", os.Getpid(),
		"local_url", w.node.LocalURL)
	say(news.out, "Local:   %s (sign in with `perch open`)", w.node.LocalURL)
	for {
		now, changed := w.node.Tailnet.Status()
		recordStatus(w.node.Log, news.last, now)
		news.tell(now)
		select {
		case <-changed:
			w.api.Topics.Changed("machine")
		case <-ctx.Done():
			return
		}
	}
}

func recordStatus(log *logs.Log, last, now status.Tailnet) {
	if now.State != last.State || now.URL != last.URL {
		log.Record(slog.LevelInfo, "tailnet", "state", now.State, "url", now.URL)
	}
	for _, p := range problemsOnlyIn(now, last) {
		log.Record(slog.LevelWarn, "tailnet problem", "code", p.Code, "detail", p.Detail, "remedy", p.Remedy)
	}
	for _, p := range problemsOnlyIn(last, now) {
		log.Record(slog.LevelInfo, "tailnet problem gone", "code", p.Code)
	}
}

func problemsOnlyIn(s, other status.Tailnet) []status.TailnetProblem {
	return slices.DeleteFunc(slices.Clone(s.Problems), func(p status.TailnetProblem) bool {
		return slices.ContainsFunc(other.Problems, func(q status.TailnetProblem) bool { return p.Code == q.Code })
	})
}
