package box

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

const (
	// carryEvery paces the looks for commits and conversations to carry out.
	carryEvery = 200 * time.Millisecond
	// carryAgain is the wait after a failure, and carryWithin the time for one go.
	carryAgain  = 2 * time.Second
	carryWithin = 5 * time.Minute
)

type warden struct {
	Box
	system
	server server
	opened []*os.File // for the last contained git
	// The ports on which the command finds the warden.
	proxyPort, frontPort int
}

// child is a box that waits to run its command.
type child struct {
	*exec.Cmd
	begin  func() error
	signal func(syscall.Signal) error
	leave  func() // after its end
}

// Main is the warden. args are a Box and a command, whose exit status it gives. If it cannot contain the command, it
// does not run it.
func Main(args []string) (exitCode int) {
	var w warden
	if len(args) < 2 || json.Unmarshal([]byte(args[0]), &w.Box) != nil {
		fmt.Fprintln(os.Stderr, "The server runs this for each contained program. See: perch new --mode contained")
		return 2
	}
	w.server = newServer(w.State)
	status, err := w.run(args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "perch: contained:", err)
		return 126
	}
	return status
}

func (w *warden) run(argv []string) (status int, err error) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT)
	clean, err := w.prepare()
	if err != nil {
		return 0, err
	}
	defer clean()
	if w.Mirror != nil {
		w.Mirror.Inside = func(ctx context.Context, argv ...string) *exec.Cmd {
			closeAll(w.opened)
			cmd := w.command(ctx, w.Mirror.Top, argv...)
			w.opened = cmd.ExtraFiles
			return cmd
		}
	}
	network, err := w.newNetwork()
	if err != nil {
		return 0, err
	}
	// This runs while the box is set up. A failure holds nothing back: only git inside may be able to put it right.
	carried := make(chan error, 1)
	go func() {
		defer close(carried)
		carried <- w.carry()
	}()
	if w.Hook {
		<-carried
		env, takeBack, failure := w.Mirror.Lend(context.Background(), os.Getenv("GIT_INDEX_FILE"), argv)
		if failure != nil {
			return 0, failure
		}
		own := w.Env
		w.Env = append(w.Env, env...)
		defer func() {
			w.Env = own
			err = errors.Join(err, takeBack(), w.Mirror.CheckNested(context.Background()))
		}()
	}
	cmd, err := w.start(network, argv)
	if err != nil {
		return 0, err
	}
	defer cmd.leave()
	<-carried
	if err := cmd.begin(); err != nil {
		return 0, err
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait()
	}()
	go func() {
		for s := range signals {
			_ = cmd.signal(s.(syscall.Signal)) // The command may be over.
		}
	}()
	if !w.Hook {
		w.carryUntil(ended)
	}
	<-ended
	return statusOf(cmd.ProcessState), nil
}

// carryUntil reports a failure only once it has lasted, since git's locks cause passing ones.
func (w *warden) carryUntil(ended <-chan struct{}) {
	for failures, last := 0, false; !last; {
		wait := carryEvery
		if failures > 1 {
			wait = carryAgain
		}
		select {
		case <-ended:
			last = true
		case <-time.After(wait):
		}
		err := w.carry()
		if failures++; err == nil {
			failures = 0
		} else if failures == 4 || last {
			w.server.tell(Report{Session: w.Session, Failure: err.Error()})
		}
	}
}

func (w *warden) carry() (err error) {
	if w.Home != nil {
		err = w.Home.carry()
	}
	if w.Mirror == nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), carryWithin)
	defer cancel()
	news, failure := w.Mirror.Sync(ctx)
	if news.Published || len(news.Kept) > 0 {
		w.server.tell(Report{Session: w.Session, Published: news.Published, Kept: news.Kept})
	}
	return errors.Join(err, failure)
}

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}

func statusOf(ended *os.ProcessState) int {
	if status := ended.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal())
	}
	return ended.ExitCode()
}
