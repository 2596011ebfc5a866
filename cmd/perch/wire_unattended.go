package main

import (
	"context"

	"github.com/spf13/cobra"
)

func wireUnattended(context.Context, *wiring) error { return nil }

func unattendedCommands(*globals) []*cobra.Command { return nil }
