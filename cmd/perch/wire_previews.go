package main

import (
	"context"

	"perch/node/preview"
)

func wirePreviews(ctx context.Context, w *wiring) error {
	previews, err := preview.Open(ctx, builtInDrivers(""), preview.Config{
		Store: w.store, Sessions: w.sessions, Tailnet: w.node.Tailnet, Changed: func() {
			w.api.Topics.Changed("previews")
		},
	})
	if err != nil {
		return err
	}
	w.api.Previews.Previews = previews
	w.sessions.KeepWhile(previews.Publishes)
	w.run(previews.Run)
	return nil
}
