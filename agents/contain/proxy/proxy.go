// Package proxy is a contained program's one way to the network.
package proxy

import (
	"bufio"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing/iotest"
	"time"

	"perch/agents/hosts"
)

// Verdict is what the owner's lists, or the owner, say of a host.
type Verdict struct {
	Allowed bool `json:"allowed,omitempty"`
	// Named says that the owner wrote this very host down, so that it may be a private one.
	Named bool   `json:"named,omitempty"`
	Why   string `json:"why,omitempty"`
}

// Proxy serves HTTP and CONNECT.
type Proxy struct {
	// Permit may wait for a person if mayAsk is set. It gets a clean entry.
	Permit func(ctx context.Context, target string, mayAsk bool) Verdict
	// Report is told of each connection, with the reason if it is refused.
	Report func(target, refusal string)
	// Upstream names the machine's own proxy for a URL, if it has one.
	Upstream func(*url.URL) (*url.URL, error)
}

const (
	private     = "it is a loopback, private or tailnet address, which the owner has not named"
	dialTimeout = 30 * time.Second
)

type refusal struct{ target, why string }

func (r refusal) Error() string {
	return fmt.Sprintf("perch refused the connection to %s: %s", r.target, r.why)
}

// Dial connects to a host and port, if that is allowed. A name is looked up only then, since a lookup can carry data.
func (p *Proxy) Dial(ctx context.Context, _, address string) (net.Conn, error) {
	target, ok := hosts.Clean(address)
	if !ok || strings.HasPrefix(target, "*") {
		return nil, refusal{"that address", "it is not a host"}
	}
	conn, err := p.dial(ctx, target, address)
	if refused, ok := errors.AsType[refusal](err); ok && ctx.Err() == nil {
		p.Report(target, refused.why)
	} else if err == nil {
		p.Report(target, "")
	}
	return conn, err
}

func (p *Proxy) dial(ctx context.Context, target, address string) (conn net.Conn, err error) {
	host, _ := hosts.Split(target)
	_, port, _ := net.SplitHostPort(address)
	literal, notLiteral := netip.ParseAddr(host)
	inner := host == "localhost" || notLiteral == nil && !isOutside(literal)
	verdict := p.Permit(ctx, target, !inner)
	if inner && !verdict.Named {
		return nil, refusal{target, private}
	} else if !verdict.Allowed {
		return nil, refusal{target, verdict.Why}
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if !verdict.Named && slices.ContainsFunc(addresses, func(a netip.Addr) bool { return !isOutside(a) }) {
		return nil, refusal{target, private}
	}
	address = net.JoinHostPort(host, port)
	if upstream, _ := p.Upstream(&url.URL{Scheme: "https", Host: address}); upstream != nil {
		return tunnel(ctx, upstream, address)
	}
	// The addresses that were checked are the ones that are used.
	for _, a := range addresses {
		dialer := net.Dialer{Timeout: dialTimeout / time.Duration(min(len(addresses), 4))}
		if conn, err = dialer.DialContext(ctx, "tcp", net.JoinHostPort(a.Unmap().String(), port)); err == nil {
			break
		}
	}
	return conn, err
}

// isOutside leaves out the machine's own public addresses too.
func isOutside(address netip.Addr) bool {
	own, _ := net.InterfaceAddrs()
	return hosts.IsPublic(address) && !slices.ContainsFunc(own, func(a net.Addr) bool {
		return strings.HasPrefix(a.String(), address.Unmap().String()+"/")
	})
}

func tunnel(ctx context.Context, upstream *url.URL, address string) (net.Conn, error) {
	if upstream.Scheme != "http" {
		return nil, errors.New("the machine's own proxy must have an http:// address")
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp",
		net.JoinHostPort(upstream.Hostname(), cmp.Or(upstream.Port(), "80")))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address,
		Header: http.Header{}}
	if password, _ := upstream.User.Password(); upstream.User != nil {
		request.Header.Set("Proxy-Authorization",
			"Basic "+base64.StdEncoding.EncodeToString([]byte(upstream.User.Username()+":"+password)))
	}
	_ = request.Write(conn) // Reading then fails.
	// One byte at a time, so that none of the host's own are taken.
	lines := bufio.NewReader(iotest.OneByteReader(conn))
	reply, err := http.ReadResponse(lines, request) //nolint:bodyclose // Its body is the tunnel.
	if err == nil && reply.StatusCode != http.StatusOK {
		err = errors.New("the machine's own proxy answered " + reply.Status)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect {
		(&httputil.ReverseProxy{
			Rewrite:       func(out *httputil.ProxyRequest) { out.Out.URL.RawQuery = r.URL.RawQuery },
			Transport:     &http.Transport{DialContext: p.Dial, DisableKeepAlives: true, DisableCompression: true},
			FlushInterval: -1, ErrorHandler: fail,
		}).ServeHTTP(w, r)
		return
	}
	far, err := p.Dial(r.Context(), "tcp", r.Host)
	if err != nil {
		fail(w, r, err)
		return
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n") // Join notices a broken connection.
	_, _ = io.CopyN(far, buffered, int64(buffered.Reader.Buffered()))
	Join(near, far)
}

// fail also puts the reason in the status line, which is all that most programs show of a refused tunnel.
func fail(w http.ResponseWriter, _ *http.Request, cause error) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	status, words := http.StatusBadGateway, strings.Join(strings.Fields(cause.Error()), " ")
	if _, refused := errors.AsType[refusal](cause); refused {
		status = http.StatusForbidden
	}
	fmt.Fprintf(conn,
		"HTTP/1.1 %d %s\r\nConnection: close\r\nContent-Type: text/plain\r\nContent-Length: %d\r\n\r\n%[2]s.\n",
		status, words, len(words)+2)
}

// Join copies both ways until both have ended, and closes the connections.
func Join(a, b net.Conn) {
	defer a.Close()
	defer b.Close()
	pour := func(to, from net.Conn) {
		_, err := io.Copy(to, from)
		if half, ok := to.(interface{ CloseWrite() error }); !ok || err != nil || half.CloseWrite() != nil {
			to.Close()
		}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		pour(a, b)
	}()
	pour(b, a)
	<-done
}

// Front passes requests on to a model's address, with real keys in place of the stand-ins that a program was given.
func (p *Proxy) Front(to *url.URL, keys *strings.Replacer) http.Handler {
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(to)
			for _, name := range []string{"Authorization", "X-Api-Key"} {
				if value := r.Out.Header.Get(name); value != "" {
					r.Out.Header.Set(name, keys.Replace(value))
				}
			}
		},
		Transport:     &http.Transport{DialContext: p.Dial, DisableCompression: true, IdleConnTimeout: time.Minute},
		FlushInterval: -1, ErrorHandler: fail,
	}
}
