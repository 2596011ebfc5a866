package box

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"strings"
	"syscall"

	"perch/agents/contain/proxy"
	"perch/agents/hosts"

	"golang.org/x/sys/unix"
)

// system is what a warden keeps on Linux.
type system struct{ control *control }

// prepare has fixed ports, since each box has a loopback of its own.
func (w *warden) prepare() (clean func(), err error) {
	// Both the keyring and the parent-death signal belong to a thread.
	runtime.LockOSThread()
	_, _ = unix.KeyctlInt(unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0, 0, 0) // Containers forbid keyrings altogether.
	w.proxyPort, w.frontPort = 47831, 47832
	return func() {}, nil
}

func (w *warden) listen(port int) (net.Listener, error) { return w.control.listen(port) }

func (w *warden) forward(n *network) {
	for _, entry := range w.Forward {
		// Two entries may name one port, and a low port cannot be had.
		_, port := hosts.Split(entry)
		if listener, err := w.listen(port); err == nil {
			go pass(listener, func(net.Conn) (net.Conn, error) {
				return n.proxy.Dial(context.Background(), "tcp", entry)
			})
		}
	}
}

// start returns once the box waits for the word to run the command. leave is for after its end.
func (w *warden) start(network *network, argv []string) (_ *child, err error) {
	self, selfErr := os.Executable()
	dir, dirErr := os.Getwd()
	info, toInfo, pipeErr := os.Pipe()
	var theirs *os.File
	w.control, theirs, err = newControl()
	if err = errors.Join(err, selfErr, dirErr, pipeErr); err != nil {
		return nil, err
	}
	defer info.Close()
	cmd := w.bubblewrap(context.Background(), dir, []*os.File{theirs, toInfo}, []string{"--info-fd", "4"},
		append([]string{self, InitWord}, argv...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	err = cmd.Start()
	closeAll(cmd.ExtraFiles)
	if err != nil {
		return nil, err
	}
	var inside struct {
		PID int `json:"child-pid"`
	}
	if json.NewDecoder(info).Decode(&inside) != nil || network.serve() != nil {
		return nil, errors.New("bubblewrap could not start it, so it has not run")
	}
	w.forward(network)
	return &child{
		Cmd: cmd, leave: w.openDoor(inside.PID), begin: func() error { return w.control.say(verbStart, "") },
		signal: func(s syscall.Signal) error { return w.control.say(verbSignal, int(s)) },
	}, nil
}

// pass joins each connection to the one that is made for it.
func pass(listener net.Listener, connect func(net.Conn) (net.Conn, error)) {
	for {
		near, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer near.Close()
			if far, err := connect(near); err == nil {
				proxy.Join(near, far)
			}
		}()
	}
}

// openDoor lets the server reach the ports inside, for previews. Without a door the command runs all the same.
func (w *warden) openDoor(pid int) (shut func()) {
	network, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/net", pid))
	if w.Session == "" || err != nil {
		return func() {}
	}
	listener, err := listenIn(doorsDir(w.State), fmt.Sprint(pid, "-", network))
	if err != nil {
		return func() {}
	}
	go pass(listener, func(near net.Conn) (net.Conn, error) {
		address, _, err := bufio.NewReader(io.LimitReader(near, addressSize)).ReadLine()
		if err != nil {
			return nil, err
		}
		return w.control.dial(strings.TrimSpace(string(address)))
	})
	return func() { listener.Close() }
}
