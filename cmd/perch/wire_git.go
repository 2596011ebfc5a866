package main

import (
	"context"

	"github.com/spf13/cobra"
)

func wireGit(context.Context, *wiring) error { return nil }

func gitCommands(*globals) []*cobra.Command { return nil }
