package main

import (
	"os"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/agents/acp"
	"perch/agents/acp/relay"
	"perch/agents/claude"
	"perch/agents/codex"
	"perch/agents/policy/trust"
)

// relayWord makes this binary the relay around one OpenCode.
const relayWord = "relay-opencode"

// builtInDrivers lists the agents. The first is the default.
func builtInDrivers() []agents.Driver {
	program, _ := os.Executable() // The server refuses to start without it.
	return []agents.Driver{
		claude.New(),
		acp.OpenCode{Relay: []string{program, relayWord}},
		codex.Driver{},
	}
}

func (Commands) Relay() *cobra.Command {
	return &cobra.Command{
		Use: relayWord, Hidden: true, DisableFlagParsing: true,
		PersistentPreRun: func(*cobra.Command, []string) {}, // it needs no data folder
		RunE: func(_ *cobra.Command, args []string) error {
			status, err := relay.Run(args)
			if err == nil {
				os.Exit(status)
			}
			return err
		},
	}
}

func (Commands) CheckScripts() *cobra.Command {
	return &cobra.Command{
		Use: trust.CheckWord, Hidden: true, Args: cobra.ExactArgs(1),
		PersistentPreRun: func(*cobra.Command, []string) {},
		RunE:             func(_ *cobra.Command, args []string) error { return trust.Check(args[0]) },
	}
}
