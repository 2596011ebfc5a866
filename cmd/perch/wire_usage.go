package main

import (
	"context"

	"github.com/spf13/cobra"
)

func wireUsage(context.Context, *wiring) error { return nil }

func usageCommands(*globals) []*cobra.Command { return nil }
