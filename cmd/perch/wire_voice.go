package main

import (
	"context"

	"github.com/spf13/cobra"
)

func wireVoice(context.Context, *wiring) error { return nil }

func voiceCommands(*globals) []*cobra.Command { return nil }
