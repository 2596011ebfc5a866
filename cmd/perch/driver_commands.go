package main

import "github.com/spf13/cobra"

func driverCommands(*globals) []*cobra.Command { return nil }
