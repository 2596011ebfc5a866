// Command isolate runs a command with no outside network, a scratch HOME and a
// scrubbed environment: isolate [NAME=VALUE...] COMMAND [ARG...]
package main

import (
	"fmt"
	"log"
	"os"
	"syscall"

	"perch/agents/agenttest/isolate"
)

func main() {
	isolate.Enter()
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: isolate [NAME=VALUE...] COMMAND [ARG...]")
		os.Exit(2)
	}
	log.Fatal(syscall.Exec("/usr/bin/env", append([]string{"env"}, os.Args[1:]...), os.Environ()))
}
