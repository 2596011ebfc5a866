package fleet

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"strconv"
	"time"

	"perch/agents"
	"perch/node/access"
)

const (
	// callTimeout bounds one call to another machine.
	callTimeout = time.Minute
	maxReply    = 8 << 20
)

// ErrNoAnswer is in the failure of a call that may or may not have taken effect.
var ErrNoAnswer = errors.New("it does not answer")

// Find returns a trusted machine, or this one, by its id, name or address.
func (f *Fleet) Find(typed string) (Member, error) { return MachineList{f.Members()}.Find(typed) }

// Find is as Fleet.Find.
func (l MachineList) Find(typed string) (Member, error) {
	host := hostIn(typed)
	for _, m := range l.Machines {
		if m.ID != typed && m.Name != host && hostIn(m.URL) != host {
			continue
		} else if m.Trust == TrustAutomatic || m.Trust == TrustConfirmed {
			return m, nil
		}
		return m, agents.Problemf(agents.CodeInvalid, "This machine does not trust %s.", m.Name).
			WithRemedy("Confirm it under Machines in the app.")
	}
	return Member{}, agents.Problemf(agents.CodeNotFound, "There is no machine %.80q in this one's fleet.", typed).
		WithRemedy("Use a name that the app shows under Machines.")
}

// Node is how a session's log names a member.
func (m Member) Node() agents.Node { return agents.Node{ID: m.ID, Name: m.Name, URL: m.URL} }

// Absent reports whether the tailnet says that a machine is off, or does not have it.
func (f *Fleet) Absent(id string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	t := f.targets[id]
	return f.viewed && (t == nil || !t.peer.Online)
}

// Viewed reports whether the tailnet has been read since the start.
func (f *Fleet) Viewed() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.viewed
}

// newTransport reaches members over the tailnet, by their names there, and nothing else.
func (f *Fleet) newTransport() http.RoundTripper {
	dial := func(ctx context.Context, _, address string) (net.Conn, error) {
		host, digits, _ := net.SplitHostPort(address)
		port, _ := strconv.ParseUint(digits, 10, 16)
		var found netip.Addr
		f.mu.Lock()
		for _, t := range f.targets {
			if t.peer.DNSName == host {
				found = t.peer.Address
			}
		}
		f.mu.Unlock()
		if !found.IsValid() {
			return nil, fmt.Errorf("the tailnet has no machine %s", host)
		}
		ctx, cancel := context.WithTimeout(ctx, probeTimeout)
		defer cancel()
		return f.config.Dial(ctx, netip.AddrPortFrom(found, uint16(port)))
	}
	return retrying{&http.Transport{
		DialContext: dial, TLSHandshakeTimeout: probeTimeout, IdleConnTimeout: 2 * time.Minute, ForceAttemptHTTP2: true,
		// A machine that was killed closes nothing.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 5 * time.Second, PingTimeout: 10 * time.Second},
	}}
}

// retrying sends a request once more if it meets a connection to a machine that has since restarted. Every request
// between machines is safe to repeat, or has an idempotency key.
type retrying struct{ *http.Transport }

func (t retrying) RoundTrip(request *http.Request) (*http.Response, error) {
	reused := false
	trace := &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) { reused = info.Reused }}
	response, err := t.Transport.RoundTrip(request.WithContext(httptrace.WithClientTrace(request.Context(), trace)))
	if err == nil {
		return response, nil
	}
	t.CloseIdleConnections()
	if !reused || request.Context().Err() != nil || request.Body != nil && request.GetBody == nil {
		return nil, err
	}
	if request = request.Clone(request.Context()); request.Body != nil {
		request.Body, _ = request.GetBody() // It is in memory.
	}
	return t.Transport.RoundTrip(request)
}

// Client calls another machine as this one. It is a feature.Client. A refusal is an *access.Refusal.
type Client struct {
	fleet *Fleet
	id    string
}

// Client is for the machine with an id.
func (f *Fleet) Client(id string) Client { return Client{f, id} }

// Machine is its id.
func (c Client) Machine() string { return c.id }

// Do sends a []byte body as it is.
func (c Client) Do(ctx context.Context, method, path string, body, result any) error {
	member, err := c.fleet.Find(c.id)
	if err != nil {
		return fmt.Errorf("%w: %s", ErrNoAnswer, err.Error())
	}
	content, raw := body.([]byte)
	if !raw && body != nil {
		content, _ = json.Marshal(body) // A request always encodes.
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, member.URL+path, bytes.NewReader(content))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", map[bool]string{true: "application/octet-stream",
		false: "application/json"}[raw])
	response, err := c.fleet.transport.RoundTrip(request)
	if err == nil {
		defer response.Body.Close()
		content, err = io.ReadAll(io.LimitReader(response.Body, maxReply))
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNoAnswer, err)
	}
	refusal := &access.Refusal{Status: response.StatusCode, Detail: "It answered " + response.Status + "."}
	if response.StatusCode/100 == 2 && result == nil {
		return nil
	} else if response.StatusCode/100 == 2 {
		return json.Unmarshal(content, result)
	}
	// A machine says these while it starts or stops.
	if _ = json.Unmarshal(content, refusal); refusal.Code == "unknown_device" || refusal.Code == "foreign_host" ||
		response.StatusCode == http.StatusServiceUnavailable {
		return fmt.Errorf("%w: %s", ErrNoAnswer, refusal.Detail)
	}
	return refusal
}
