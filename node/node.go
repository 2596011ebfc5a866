// Package node is this machine on the network: its data folder and its doors.
//
// The order is Open, whatever else uses the data folder, Serve; and in reverse,
// Serve returns, those things stop, Close.
package node

import (
	"context"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"

	"github.com/gofrs/flock"

	"perch/node/access"
	"perch/node/logs"
	"perch/node/tailnet"
)

// Config describes a node.
type Config struct {
	Data string
	// LocalPort is the loopback door's port. Zero picks a free one.
	LocalPort int
	// Tailnet needs no Dir or Log.
	Tailnet tailnet.Config
	// Log gets its file once the data folder is locked.
	Log *logs.Log
}

// Node holds the data folder's lock and the loopback port.
type Node struct {
	LocalURL string
	Loopback *access.Loopback
	Tailnet  *tailnet.Node
	Log      *logs.Log

	lock      *flock.Flock
	listeners []net.Listener
}

// Open claims the data folder and the loopback port. Callers queue there until Serve.
func Open(config Config) (_ *Node, err error) {
	n := &Node{Log: config.Log}
	if n.lock, err = claim(config.Data); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			n.Close()
		}
	}()
	token, err := ensureToken(config.Data)
	if err != nil {
		return nil, err
	}
	if err := n.Log.Keep(config.Data); err != nil {
		return nil, err
	}
	if n.listeners, err = listenLoopback(config.LocalPort); err != nil {
		return nil, fmt.Errorf("cannot open the local door: %w; choose another port with --local-port", err)
	}
	n.LocalURL = "http://localhost:" + portOf(n.listeners[0])
	n.Loopback = access.NewLoopback(token)
	config.Tailnet.Dir, config.Tailnet.Log = filepath.Join(config.Data, tailnetDir), n.Log.Logger
	n.Tailnet = tailnet.New(config.Tailnet)
	return n, writeLine(filepath.Join(config.Data, urlFile), n.LocalURL)
}

// listenLoopback takes the port on both of localhost's addresses. If it left one
// free, another user could listen there and be sent the token.
func listenLoopback(port int) ([]net.Listener, error) {
	for {
		v4, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
		if err != nil {
			return nil, err
		}
		v6, err := net.Listen("tcp", net.JoinHostPort("::1", portOf(v4)))
		if err == nil {
			return []net.Listener{v4, v6}, nil
		} else if !errors.Is(err, syscall.EADDRINUSE) {
			return []net.Listener{v4}, nil // The machine has no IPv6.
		}
		v4.Close()
		if port != 0 {
			return nil, err
		}
	}
}

func portOf(l net.Listener) string { return strconv.Itoa(l.Addr().(*net.TCPAddr).Port) }

// Serve opens the doors, and returns once ctx has ended and they are shut. The
// loopback door does not depend on the tailnet.
func (n *Node) Serve(ctx context.Context, router *access.Router) {
	var doors sync.WaitGroup
	doors.Go(func() { access.Serve(ctx, router.Handler(n.Loopback), n.Log.Logger, n.listeners...) })
	doors.Go(func() { n.Tailnet.Run(ctx, router) })
	doors.Wait()
}

// Close gives up the port and the data folder.
func (n *Node) Close() {
	for _, l := range n.listeners {
		l.Close()
	}
	n.lock.Close()
}
