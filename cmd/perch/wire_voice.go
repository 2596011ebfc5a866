package main

import (
	"cmp"
	"context"
	"path/filepath"

	"perch/node/doctor"
	"perch/node/voice"
)

func wireVoice(_ context.Context, w *wiring) error {
	service := voice.New(w.store, filepath.Join(w.data, "voice"))
	w.api.Voice.Voice = service
	w.run(service.Sweep)
	w.doctor.Add("Voice", func(ctx context.Context) doctor.Finding {
		switch status, err := service.Status(ctx); {
		case err != nil:
			return doctor.Fail("The settings cannot be read: "+err.Error()+".", "Check the data folder's disk.")
		case status.Problem == nil:
			return doctor.OK("transcribed with %s", cmp.Or(status.ModelFile, status.URL))
		case status.Engine == "off":
			return doctor.Info(status.Problem.Detail, status.Problem.Remedy)
		default:
			return doctor.Warn(status.Problem.Detail, status.Problem.Remedy)
		}
	})
	return nil
}
