package box

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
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
	server  server
	control *control
	opened  []*os.File // for the last contained git
}

// Main is the warden. args are a Box and a command, whose exit status it gives. If it cannot contain the command, it
// does not run it.
func Main(args []string) (exitCode int) {
	var w warden
	if len(args) < 2 || json.Unmarshal([]byte(args[0]), &w.Box) != nil {
		fmt.Fprintln(os.Stderr, "The server runs this for each contained program. See: perch new --mode contained")
		return 2
	}
	// Both the keyring and the parent-death signal belong to a thread.
	runtime.LockOSThread()
	_, _ = unix.KeyctlInt(unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0, 0, 0) // Containers forbid keyrings altogether.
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
	if w.Mirror != nil {
		w.Mirror.Inside = func(ctx context.Context, argv ...string) *exec.Cmd {
			closeAll(w.opened)
			cmd := w.command(ctx, w.Mirror.Top, nil, nil, argv...)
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
	cmd, leave, err := w.start(network, argv)
	if err != nil {
		return 0, err
	}
	defer leave()
	<-carried
	if err := w.control.say(verbStart, ""); err != nil {
		return 0, err
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait()
	}()
	go func() {
		for s := range signals {
			_ = w.control.say(verbSignal, int(s.(syscall.Signal))) // The command may be over.
		}
	}()
	if !w.Hook {
		w.carryUntil(ended)
	}
	<-ended
	return statusOf(cmd.ProcessState), nil
}

// start returns once the box waits for the word to run the command. leave is for after its end.
func (w *warden) start(network *network, argv []string) (cmd *exec.Cmd, leave func(), err error) {
	self, selfErr := os.Executable()
	dir, dirErr := os.Getwd()
	info, toInfo, pipeErr := os.Pipe()
	var theirs *os.File
	w.control, theirs, err = newControl()
	if err = errors.Join(err, selfErr, dirErr, pipeErr); err != nil {
		return nil, nil, err
	}
	defer info.Close()
	cmd = w.command(context.Background(), dir, []*os.File{theirs, toInfo}, []string{"--info-fd", "4"},
		append([]string{self, InitWord}, argv...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	err = cmd.Start()
	closeAll(cmd.ExtraFiles)
	if err != nil {
		return nil, nil, err
	}
	var inside struct {
		PID int `json:"child-pid"`
	}
	if json.NewDecoder(info).Decode(&inside) != nil || network.serve(w.control) != nil {
		return nil, nil, errors.New("bubblewrap could not start it, so it has not run")
	}
	return cmd, w.openDoor(inside.PID), nil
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
