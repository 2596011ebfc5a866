package main

import (
	"context"

	"github.com/spf13/cobra"
)

func wireHistory(context.Context, *wiring) error { return nil }

func historyCommands(*globals) []*cobra.Command { return nil }
