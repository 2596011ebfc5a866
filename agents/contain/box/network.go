package box

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"perch/agents"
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
		w.Env = append(w.Env, w.Front.URLVar+"="+local(w.frontPort))
	}
	return n, err
}

func (n *network) serve() error {
	for port, handler := range map[int]http.Handler{n.proxyPort: n.proxy, n.frontPort: n.front} {
		if handler == nil {
			continue
		}
		listener, err := n.listen(port)
		if err != nil {
			return err
		}
		go func() { _ = (&http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}).Serve(listener) }()
	}
	return nil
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

func (w *warden) environ() []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !w.Passes(name)
	})
	changes := []string{"NODE_USE_ENV_PROXY=1"}
	for name, value := range map[string]string{
		"http_proxy": local(w.proxyPort), "https_proxy": local(w.proxyPort), "no_proxy": "localhost,127.0.0.1,::1",
	} {
		changes = append(changes, name+"="+value, strings.ToUpper(name)+"="+value)
	}
	return agents.LayOver(env, append(changes, w.Env...))
}

func local(port int) string { return fmt.Sprint("http://127.0.0.1:", port) }
