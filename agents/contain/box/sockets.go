package box

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// listener keeps its folder open, so that closing it removes its socket.
type listener struct {
	net.Listener
	dir *os.File
}

func (l listener) Close() error { return errors.Join(l.Listener.Close(), l.dir.Close()) }

func listenIn(path, name string) (net.Listener, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	_ = os.Remove(filepath.Join(path, name)) // A killed process leaves it.
	socket, err := net.Listen("unix", shortPath(dir, name))
	if err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	return listener{socket, dir}, nil
}

func dialIn(ctx context.Context, path, name string) (net.Conn, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return new(net.Dialer).DialContext(ctx, "unix", shortPath(dir, name))
}

// addressSize is the length of the line with which a connection through a door begins.
const addressSize = 64

func doorsDir(state string) string { return filepath.Join(state, "doors") }

// Door leads to the loopback of one running box.
type Door struct {
	// PID is a process inside, as it is known outside.
	PID       int
	dir, name string
}

// Doors lists the running boxes, and clears away the doors of those that were killed.
func Doors(state string) (doors []Door) {
	dir := doorsDir(state)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		digits, network, _ := strings.Cut(entry.Name(), "-")
		pid, _ := strconv.Atoi(digits)
		if now, _ := os.Readlink("/proc/" + digits + "/ns/net"); now == network {
			doors = append(doors, Door{pid, dir, entry.Name()})
		} else {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	return doors
}

// Dial connects to an address inside.
func (d Door) Dial(ctx context.Context, address string) (net.Conn, error) {
	conn, err := dialIn(ctx, d.dir, d.name)
	if err == nil {
		_, _ = fmt.Fprintf(conn, "%-*s\n", addressSize-1, address) // The next write fails too.
	}
	return conn, err
}
