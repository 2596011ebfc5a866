package box

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"perch/agents/contain/proxy"
	"perch/agents/hosts"
)

// maxReported bounds what one command adds to its session's list of hosts.
const maxReported = 500

// network is what the warden serves on the loopback inside.
type network struct {
	*warden
	proxy *proxy.Proxy
	front http.Handler

	mu       sync.Mutex
	reported map[Reach]bool
}

// newNetwork also swaps the agent's keys for stand-ins.
func (w *warden) newNetwork() (*network, error) {
	log.SetOutput(io.Discard) // Standard error is the command's.
	n := &network{warden: w, reported: map[Reach]bool{}}
	n.proxy = &proxy.Proxy{Permit: n.permit, Report: n.report, Upstream: httpproxy.FromEnvironment().ProxyFunc()}
	if w.Front == nil {
		return n, nil
	}
	var swaps []string
	for _, name := range w.Front.Keys {
		if key := os.Getenv(name); key != "" {
			standIn := "contained-" + rand.Text()
			swaps, w.Env = append(swaps, standIn, key), append(w.Env, name+"="+standIn)
		}
	}
	to, err := url.Parse(cmp.Or(os.Getenv(w.Front.URLVar), w.Front.URL))
	if err == nil && len(swaps) > 0 {
		n.front = n.proxy.Front(to, strings.NewReplacer(swaps...))
		w.Env = append(w.Env, w.Front.URLVar+"="+local(frontPort))
	}
	return n, err
}

func (n *network) serve(c *control) error {
	for port, handler := range map[int]http.Handler{proxyPort: n.proxy, frontPort: n.front} {
		if handler == nil {
			continue
		}
		listener, err := c.listen(port)
		if err != nil {
			return err
		}
		go func() { _ = (&http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}).Serve(listener) }()
	}
	for _, entry := range n.Forward {
		// Two entries may name one port, and a low port cannot be had.
		_, port := hosts.Split(entry)
		if listener, err := c.listen(port); err == nil {
			go pass(listener, func(net.Conn) (net.Conn,
				error) {
				return n.proxy.Dial(context.Background(), "tcp", entry)
			})
		}
	}
	return nil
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

func (n *network) permit(ctx context.Context, target string, mayAsk bool) proxy.Verdict {
	if slices.Contains(n.Named, target) {
		return proxy.Verdict{Allowed: true, Named: true}
	} else if slices.ContainsFunc(n.Open, func(entry string) bool { return hosts.Covers(entry, target) }) {
		return proxy.Verdict{Allowed: true}
	} else if n.Session == "" {
		return proxy.Verdict{Why: "there is nobody to ask"}
	}
	return n.server.permit(ctx, Request{Session: n.Session, Target: target, MayAsk: mayAsk, Since: time.Now()})
}

func (n *network) report(target, refusal string) {
	reach := Reach{Host: target, Refused: refusal}
	n.mu.Lock()
	isNew := n.Session != "" && !n.reported[reach] && len(n.reported) < maxReported
	if isNew {
		n.reported[reach] = true
	}
	n.mu.Unlock()
	if isNew {
		reach.At = time.Now().UTC()
		reach.note(n.State, n.Session)
		n.server.tell(Report{Session: n.Session, Reach: &reach})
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
