package main

import "context"

func wireUpdate(context.Context, *wiring) error { return nil }

func serveAndUpdate(ctx context.Context, w *wiring) error { return serve(ctx, w) }

func prepareServe(*wiring) error { return nil }

func standTrial(context.Context, *wiring) (onTrial bool, err error) { return false, nil }

func defaultData() string { return "~/.perch" }
