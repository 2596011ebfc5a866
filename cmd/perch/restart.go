package main

import (
	"fmt"
	"os"
	"syscall"
)

// errRestart ends a server as Ctrl-C does, agents included, and then has it start again.
var errRestart = fmt.Errorf("%w for a restore", errInterrupt)

// startAgain replaces this process and keeps its pid, so a terminal or a service manager notices nothing.
func startAgain() error {
	program, err := os.Executable()
	if err == nil {
		err = syscall.Exec(program, os.Args, os.Environ())
	}
	return fmt.Errorf("cannot start again: %w; run `perch serve`", err)
}
