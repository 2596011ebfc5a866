package main

import "context"

func wirePush(context.Context, *wiring) error { return nil }
