// Package isolate keeps tests away from the internet and from the developer's
// own logins. tsnet, the agents and browsers all call outside hosts by default.
//
// On Linux a command runs in a network namespace that has only loopback. Where
// none can be made, it runs with outside traffic switched off by environment.
// Either way it gets a scratch HOME and none of the caller's secrets; variables
// named PERCH_TEST_* pass through.
package isolate

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"testing"
)

// modeVar tells descendants that they are isolated, and how.
const (
	modeVar       = "PERCH_TEST_ISOLATION"
	modeNamespace = "namespace"
	modeRelay     = "relay"
)

// Active reports whether this process is isolated.
func Active() bool { return os.Getenv(modeVar) != "" }

// Main is the whole of a TestMain: it runs the tests isolated, then exits.
func Main(m *testing.M) {
	Enter()
	os.Exit(m.Run())
}

// Internet is an address that seems to be another machine's, under MainAsUser. A test may listen on any of its ports.
const Internet = "198.51.100.7"

// ordinary is set by MainAsUser.
var ordinary bool

// MainAsUser is Main for tests that must not be root, and that stand in for the internet and its name server.
func MainAsUser(m *testing.M) {
	ordinary = true
	Main(m)
}

// Enter returns only in an isolated process. Otherwise it runs the program
// again, isolated, and exits with its status. Call it first in a main or in a
// TestMain that has set-up of its own.
func Enter() {
	finishNamespace()
	if Active() {
		return
	}
	self, err := os.Executable()
	if err != nil {
		fail(err)
	}
	status, err := runIsolated(append([]string{self}, os.Args[1:]...))
	if err != nil {
		fail(err)
	}
	os.Exit(status)
}

func fail(err error) {
	fmt.Fprintln(os.Stderr, "isolate:", err)
	os.Exit(1)
}

func runIsolated(argv []string) (int, error) {
	// The child's parent-death signal follows the thread that starts it.
	runtime.LockOSThread()
	home, err := os.MkdirTemp("", "perch-home-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(home)
	env := append(scrubbedEnv(), "HOME="+home)

	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = env
	if err := useNamespace(cmd, home); err != nil {
		fmt.Fprintf(os.Stderr, "isolate: no network namespace (%v); outside traffic is switched off by environment\n",
			err)
		cmd.Env = append(env, relayEnv()...)
	}
	return runForwardingSignals(cmd)
}

func runForwardingSignals(cmd *exec.Cmd) (int, error) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	go func() {
		for s := range signals {
			_ = cmd.Process.Signal(s)
		}
	}()
	err := cmd.Wait()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if status := exit.Sys().(syscall.WaitStatus); status.Signaled() {
			return 128 + int(status.Signal()), nil
		}
		return exit.ExitCode(), nil
	}
	return 0, err
}
