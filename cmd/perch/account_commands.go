package main

import "github.com/spf13/cobra"

func accountCommands(*globals) []*cobra.Command { return nil }
