package main

import "github.com/spf13/cobra"

func clientCommands(*globals) []*cobra.Command { return nil }
