// Command perch lets a phone on your tailnet drive the coding agents on this machine.
package main

import (
	"fmt"
	"os"

	"perch/agents/holder"
)

// holdWord makes this binary the holder of one agent.
const holdWord = "hold"

func main() {
	if len(os.Args) > 1 && os.Args[1] == holdWord {
		os.Exit(holder.Main(os.Args[2:]))
	}
	if err := newRootCommand().Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "perch:", printable(err.Error()))
		os.Exit(1)
	}
}
