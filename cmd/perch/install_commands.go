package main

import "github.com/spf13/cobra"

func installCommands(*globals) []*cobra.Command { return nil }
