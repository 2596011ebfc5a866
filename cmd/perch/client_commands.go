package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func clientCommands(g *globals) []*cobra.Command {
	return []*cobra.Command{
		newNewCommand(g), newSendCommand(g), newListCommand(g), newTailCommand(g),
		newApproveCommand(g), newDenyCommand(g), newStopCommand(g), newDoctorCommand(g), newLogsCommand(g),
	}
}

// takes accepts from least to most arguments, and otherwise shows how the command is used.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}
