package main

import "context"

func wireApp(context.Context, *wiring) error { return nil }
