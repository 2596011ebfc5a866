package lan

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"reflect"
	"slices"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"perch/agents"
	"perch/node/access"
)

const (
	// addressesEvery is how often an open door looks for a change of network.
	addressesEvery = 10 * time.Second
	// maxConnections, on each address, leaves the other doors their file descriptors.
	maxConnections = 128
)

// ports are the door's listeners.
type ports struct {
	wake    chan struct{}
	serving sync.WaitGroup

	mu          sync.Mutex
	handler     http.Handler // nil outside Run
	open        map[netip.AddrPort]func()
	certificate *tls.Certificate
	problem     *agents.Problem
}

// Run listens while the door is on, until ctx ends.
func (d *Door) Run(ctx context.Context) {
	d.ports.serve(d.handler(d.config.Router))
	for ctx.Err() == nil {
		var again <-chan time.Time
		if d.reconcile() {
			again = time.After(addressesEvery)
		}
		select {
		case <-again:
		case <-d.ports.wake:
		case <-ctx.Done():
		}
	}
	d.ports.serve(nil)
	d.reconcile()
	d.ports.serving.Wait()
}

func (p *ports) serve(handler http.Handler) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.handler = handler
}

// listen acts on a new state at once, so that the status which follows is true.
func (d *Door) listen() {
	d.reconcile()
	select {
	case d.ports.wake <- struct{}{}:
	default:
	}
}

// reconcile brings the listeners in line with the state and the machine's addresses, and reports whether the door is
// on.
func (d *Door) reconcile() (on bool) {
	known, elsewhere := d.knownAddresses()
	p := &d.ports
	p.mu.Lock()
	defer p.mu.Unlock()
	s := d.current()
	on = s.PIN != nil && p.handler != nil
	oldURLs, oldProblem := p.urls(), p.problem
	var addresses []netip.Addr
	p.problem = nil
	if on {
		addresses, p.problem = p.prepare(d.config.CertificateFile, known, elsewhere)
	}
	for address, stop := range p.open {
		if int(address.Port()) != s.Port || !slices.Contains(addresses, address.Addr()) {
			stop()
			delete(p.open, address)
		}
	}
	for _, address := range addresses {
		if err := p.listenOn(netip.AddrPortFrom(address, uint16(s.Port))); err != nil {
			p.problem = &agents.Problem{Code: "lan_port", Detail: fmt.Sprintf("The LAN door cannot listen: %v.", err),
				Remedy: "Choose another port with `perch lan on --port N`."}
		}
	}
	if !slices.Equal(oldURLs, p.urls()) || !reflect.DeepEqual(oldProblem, p.problem) {
		slog.Info("LAN door", "urls", p.urls())
		if p.problem != nil {
			slog.Warn("LAN problem", "code", p.problem.Code, "detail", p.problem.Detail)
		}
		d.config.Changed()
	}
	return on
}

func (p *ports) prepare(
	certificateFile string, addresses []netip.Addr, elsewhere bool,
) ([]netip.Addr, *agents.Problem) {
	if p.certificate == nil {
		var err error
		if p.certificate, err = keepCertificate(certificateFile, addresses, time.Now()); err != nil {
			return nil, &agents.Problem{Code: "lan_certificate",
				Detail: fmt.Sprintf("The LAN door has no certificate: %v.", err),
				Remedy: "Delete " + certificateFile + ", and perch makes a new one."}
		}
	}
	if elsewhere {
		return nil, &agents.Problem{Code: "other_network",
			Detail: "The LAN door is shut, since its PIN was set in another network.",
			Remedy: "It opens again there. To move it to this network, set a PIN here."}
	}
	if len(addresses) == 0 {
		return nil, &agents.Problem{Code: "no_lan", Detail: "This machine has no address on a private network.",
			Remedy: "Connect it to one. perch keeps looking."}
	}
	return addresses, nil
}

func (p *ports) listenOn(address netip.AddrPort) error {
	if p.open[address] != nil {
		return nil
	}
	plain, err := net.Listen("tcp", address.String())
	if err != nil {
		return err
	}
	listener := tls.NewListener(netutil.LimitListener(neighboursOnly{plain}, maxConnections),
		&tls.Config{Certificates: []tls.Certificate{*p.certificate}, NextProtos: []string{"h2", "http/1.1"}})
	ctx, cancel := context.WithCancel(context.Background())
	if p.open == nil {
		p.open = map[netip.AddrPort]func(){}
	}
	p.open[address] = func() {
		cancel()
		listener.Close()
	}
	handler := p.handler
	p.serving.Go(func() { access.Serve(ctx, handler, slog.Default(), listener) })
	return nil
}

func (p *ports) urls() []string {
	urls := []string{}
	for _, address := range slices.SortedFunc(maps.Keys(p.open), netip.AddrPort.Compare) {
		urls = append(urls, "https://"+address.String())
	}
	return urls
}

func (p *ports) describe(status *LANStatus) {
	p.mu.Lock()
	defer p.mu.Unlock()
	status.URLs, status.Problem = p.urls(), p.problem
	if status.On && p.certificate != nil {
		status.Fingerprint = fingerprint(p.certificate)
	}
}

// neighboursOnly hangs up on callers from public addresses, whom a router's port forwarding would bring.
type neighboursOnly struct{ net.Listener }

func (l neighboursOnly) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if from, ok := conn.RemoteAddr().(*net.TCPAddr); ok && isPrivate(from.AddrPort().Addr().Unmap()) {
			return conn, nil
		}
		conn.Close()
	}
}
