package main

import "context"

func wireClassic(context.Context, *wiring) error { return nil }
