package main

import (
	"context"

	"perch/agents/session"
)

func wireAccounts(context.Context, *wiring, *session.Config) error { return nil }
