package box

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"perch/agents"
	"perch/agents/hosts"
)

// system is what a warden keeps on macOS, where a box shares the machine's files and its loopback.
type system struct {
	layout    layout
	listeners map[int]net.Listener
	ownPort   int
}

// Init is for Linux alone.
func Init([]string) int { return 2 }

func (w *warden) prepare() (clean func(), err error) {
	scratch, err := os.MkdirTemp("", "perch")
	if err != nil {
		return nil, err
	}
	clean = func() { _ = os.RemoveAll(scratch) }
	w.layout, w.listeners = layout{mounts: w.mounts(), mirror: w.Mirror}, map[int]net.Listener{}
	if w.layout.scratch, err = filepath.EvalSymlinks(scratch); err == nil {
		err = w.layout.build()
	}
	for _, port := range []*int{&w.proxyPort, &w.frontPort, &w.ownPort} {
		listener, failure := net.Listen("tcp4", "127.0.0.1:0")
		if err = errors.Join(err, failure); err != nil {
			clean()
			return nil, err
		}
		*port = listener.Addr().(*net.TCPAddr).Port
		w.listeners[*port] = listener
	}
	w.Env = append(w.Env, fmt.Sprint(agents.OwnPortVar, "=", w.ownPort))
	return clean, w.listeners[w.ownPort].Close()
}

func (w *warden) listen(port int) (net.Listener, error) { return w.listeners[port], nil }

// command is a contained one with no network.
func (w *warden) command(ctx context.Context, dir string, argv ...string) *exec.Cmd {
	return w.seatbelt(ctx, dir, nil, argv)
}

func (w *warden) seatbelt(ctx context.Context, dir string, ports []int, argv []string) *exec.Cmd {
	args := slices.Concat(profile(w.layout.rules(), ports), []string{"--"}, w.layout.arguments(argv))
	cmd := exec.CommandContext(ctx, w.Sandbox, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, w.layout.environ(w.environ()), &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// start runs nothing before the word.
func (w *warden) start(network *network, argv []string) (*child, error) {
	ports := []int{w.proxyPort, w.frontPort, w.ownPort}
	for _, entry := range w.Forward {
		_, port := hosts.Split(entry)
		ports = append(ports, port)
	}
	dir, err := os.Getwd()
	cmd := w.seatbelt(context.Background(), dir, ports, argv)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	signal := func(s syscall.Signal) error {
		if cmd.Process == nil {
			return nil
		}
		return syscall.Kill(-cmd.Process.Pid, s)
	}
	leave := func() { _ = signal(syscall.SIGKILL) }
	return &child{Cmd: cmd, begin: cmd.Start, signal: signal, leave: leave}, errors.Join(err, network.serve())
}
