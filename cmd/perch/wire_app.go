package main

import (
	"context"

	"perch/node/access"
	"perch/ui"
)

func wireApp(_ context.Context, w *wiring) error {
	for _, pattern := range ui.Patterns() {
		w.router.Handle(pattern, access.App, ui.Handler())
	}
	return nil
}
