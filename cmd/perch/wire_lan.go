package main

import (
	"context"
	"path/filepath"
	"strings"

	"perch/node/doctor"
	"perch/node/lan"
)

func wireLAN(ctx context.Context, w *wiring) error {
	door, err := lan.Open(ctx, lan.Config{
		Store: w.store, CertificateFile: filepath.Join(w.data, "lan.pem"), Changed: func() {
			w.api.Topics.Changed("lan")
		},
	})
	if err != nil {
		return err
	}
	w.api.LAN.Door = door
	w.run(func(ctx context.Context) { door.Run(ctx, w.router) })
	w.doctor.Add("LAN", func(context.Context) doctor.Finding { return lanFinding(door.Status()) })
	return nil
}

func lanFinding(s lan.LANStatus) doctor.Finding {
	switch {
	case !s.On:
		return doctor.OK("The LAN door is off.")
	case s.Problem != nil:
		return doctor.Warn(s.Problem.Detail, s.Problem.Remedy)
	case s.LockedUntil != nil:
		return doctor.Warn("The LAN door takes no PIN for now, after too many wrong ones.",
			"If they were yours, run `perch lan unlock`.")
	}
	return doctor.OK("The LAN door is at %s.", strings.Join(s.URLs, " and "))
}
