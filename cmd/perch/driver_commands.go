package main

import (
	"os"

	"github.com/spf13/cobra"

	"perch/agents/acp/relay"
	"perch/agents/policy/trust"
)

// relayWord makes this binary the relay around one OpenCode.
const relayWord = "relay-opencode"

func driverCommands(*globals) []*cobra.Command {
	return []*cobra.Command{{
		Use: relayWord, Hidden: true, DisableFlagParsing: true,
		PersistentPreRun: func(*cobra.Command, []string) {}, // it needs no data folder
		RunE: func(_ *cobra.Command, args []string) error {
			status, err := relay.Run(args)
			if err == nil {
				os.Exit(status)
			}
			return err
		},
	}, {
		Use: trust.CheckWord, Hidden: true, Args: cobra.ExactArgs(1),
		PersistentPreRun: func(*cobra.Command, []string) {},
		RunE:             func(_ *cobra.Command, args []string) error { return trust.Check(args[0]) },
	}}
}
