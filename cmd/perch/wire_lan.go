package main

import (
	"context"

	"github.com/spf13/cobra"
)

func wireLAN(context.Context, *wiring) error { return nil }

func lanCommands(*globals) []*cobra.Command { return nil }
