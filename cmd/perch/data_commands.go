package main

import "github.com/spf13/cobra"

func dataCommands(*globals) []*cobra.Command { return nil }
