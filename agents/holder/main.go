package holder

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"slices"
	"strconv"
	"syscall"
)

// The first argument of the launcher's two stages. The second is the run's folder.
const (
	detachWord = "detach"
	holdWord   = "run"
)

// Main is the holder process. args is what follows the launcher's own words in os.Args.
func Main(args []string) (exitCode int) {
	var err error
	switch {
	case len(args) == 2 && args[0] == detachWord:
		err = detach(os.Args[1:len(os.Args)-len(args)], args[1])
	case len(args) == 2 && args[0] == holdWord:
		err = hold(args[1])
	default:
		fmt.Fprintln(os.Stderr, "The server runs this command for each agent. To start the server, run: perch serve")
		return 2
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

// detach starts the holder in a session of its own, with no descriptor but stdin and stdout.
func detach(launcherWords []string, dir string) error {
	for _, fd := range numberedEntries("/dev/fd") {
		if fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(program, slices.Concat(launcherWords, []string{holdWord, dir})...)
	cmd.Stdin, cmd.Stdout = os.Stdin, os.Stdout
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd.Start()
}

// numberedEntries returns the names in dir that are numbers.
func numberedEntries(dir string) []int {
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	var numbers []int
	for _, name := range names {
		if n, err := strconv.Atoi(name); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// hold takes an agent from the server that started it, and returns when the run is over.
func hold(dir string) error {
	// The server may die before it has read the outcome.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, stopSignal, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)

	r, err := newRun()
	if err != nil {
		return err
	}
	answers := gob.NewEncoder(os.Stdout)
	if err := answers.Encode(r); err != nil {
		return err
	}
	var job launch
	if err := gob.NewDecoder(os.Stdin).Decode(&job); err != nil {
		return err
	}
	k, err := newKeeper(dir, r, job.Config)
	if err != nil {
		errno, _ := errors.AsType[syscall.Errno](err)
		return errors.Join(err, answers.Encode(outcome{Failure: err.Error(), Errno: errno}))
	}
	_ = answers.Encode(outcome{})
	debug.SetGCPercent(25)
	debug.FreeOSMemory()
	k.keep(signals)
	return nil
}
