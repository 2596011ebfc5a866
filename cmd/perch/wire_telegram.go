package main

import (
	"context"

	"github.com/spf13/cobra"
)

func wireTelegram(context.Context, *wiring) error { return nil }

func telegramCommands(*globals) []*cobra.Command { return nil }
