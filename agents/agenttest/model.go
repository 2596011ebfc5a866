package agenttest

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"testing"

	"perch/agents"
)

const maxRequests = 2000

// Model is the scripted model's server. Besides the vendors' APIs, it serves what its methods give:
//
//	GET  /script/requests       Requests, or with ?says=TEXT those that contain the text
//	GET  /script/usage          Usage
//	GET  /script/gates/{name}   {"reached": Reached}
//	POST /script/gates/{name}   Release
type Model struct {
	URL string

	server     *http.Server
	unscripted Improviser

	mu       sync.Mutex
	requests []Request
	usage    agents.Usage
	refusals map[string]int
	gates    map[string]*gate
}

// Improviser gives the script for a prompt that carries none. It is asked again for each step.
type Improviser func(request Request, prompt string) []Step

type gate struct {
	reached, released bool
	open              chan struct{}
}

// Start runs a model until the test ends.
func Start(t testing.TB) *Model {
	t.Helper()
	m, err := Listen(nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.Close)
	return m
}

// Listen runs a model on a free loopback port. With no improviser, a prompt without a script gets the Greeting.
func Listen(unscripted Improviser) (*Model, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	if unscripted == nil {
		unscripted = func(Request, string) []Step { return []Step{{Text: Greeting}} }
	}
	mux := http.NewServeMux()
	m := &Model{URL: "http://" + listener.Addr().String(), server: &http.Server{Handler: mux}, unscripted: unscripted,
		refusals: map[string]int{}, gates: map[string]*gate{}}
	m.routeFormats(mux)
	mux.HandleFunc("GET /script/requests", func(w http.ResponseWriter, r *http.Request) {
		writeJSON(w, http.StatusOK, m.Requests(r.FormValue("says")))
	})
	mux.HandleFunc("GET /script/usage", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, m.Usage())
	})
	mux.HandleFunc("GET /script/gates/{name}", func(w http.ResponseWriter, r *http.Request) {
		writeJSON(w, http.StatusOK, object{"reached": m.Reached(r.PathValue("name"))})
	})
	mux.HandleFunc("POST /script/gates/{name}", func(_ http.ResponseWriter, r *http.Request) {
		m.Release(r.PathValue("name"))
	})
	go func() { _ = m.server.Serve(listener) }()
	return m, nil
}

// Close ends the server and its streams.
func (m *Model) Close() { _ = m.server.Close() }

// Requests returns the recent requests that contain the text, oldest first.
func (m *Model) Requests(says string) []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(append([]Request{}, m.requests...), func(r Request) bool { return !r.Says(says) })
}

// Usage is the sum of the tokens of all finished replies.
func (m *Model) Usage() agents.Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.usage
}

func (m *Model) count(r reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.usage.Input += r.Usage.Input
	m.usage.CacheRead += r.Usage.CacheRead
	m.usage.Output += r.Usage.Output
}

// Reached reports whether a reply has come to the gate.
func (m *Model) Reached(name string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.gate(name).reached
}

// Release opens a gate for good, whether or not a reply has reached it.
func (m *Model) Release(name string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if g := m.gate(name); !g.released {
		g.released = true
		close(g.open)
	}
}

func (m *Model) gate(name string) *gate {
	if m.gates[name] == nil {
		m.gates[name] = &gate{open: make(chan struct{})}
	}
	return m.gates[name]
}

// pass waits at a gate, and reports whether it opened before ctx ended.
func (m *Model) pass(ctx context.Context, name string) bool {
	if name == "" {
		return true
	}
	m.mu.Lock()
	g := m.gate(name)
	g.reached = true
	m.mu.Unlock()
	select {
	case <-g.open:
		return true
	case <-ctx.Done():
		return false
	}
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

// eventStream starts server-sent events, whose data repeats the event's name as its type.
func eventStream(w http.ResponseWriter) func(name string, data object) {
	w.Header().Set("Content-Type", "text/event-stream")
	return func(name string, data object) {
		data["type"] = name
		line, _ := json.Marshal(data)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, line)
		_ = http.NewResponseController(w).Flush()
	}
}
