package main

import "context"

func wireUpdate(context.Context, *wiring) error { return nil }
