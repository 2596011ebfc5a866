package main

import (
	"context"

	"github.com/spf13/cobra"
)

func wireShares(context.Context, *wiring) error { return nil }

func sharesCommands(*globals) []*cobra.Command { return nil }
