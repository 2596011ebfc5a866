package main

import (
	"context"

	"github.com/spf13/cobra"
)

func wirePreviews(context.Context, *wiring) error { return nil }

func previewsCommands(*globals) []*cobra.Command { return nil }
