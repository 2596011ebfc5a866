package box

import (
	"bytes"
	"context"
	"encoding/json"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"perch/agents/contain/proxy"
)

// A warden may be older than its server, so these paths and their JSON stay as they are.
const (
	PermitPath = "/permit"
	ReportPath = "/report"

	serverSocket = "socket"
	reachedFile  = "reached"
)

// Request asks about a host. It is answered with a proxy.Verdict, and repeated until then.
type Request struct {
	Session, Target string
	MayAsk          bool
	Since           time.Time
}

// Report is news from a warden. It is sent once, and nothing depends on its arrival.
type Report struct {
	Session   string
	Published bool     `json:",omitempty"` // the branch or the index has changed
	Kept      []string `json:",omitempty"` // new refs, for other work than the branch's
	Reach     *Reach   `json:",omitempty"`
	Failure   string   `json:",omitempty"`
}

// Reach is a command's first connection to a host, or its first refusal.
type Reach struct {
	Host    string    `json:"host"`
	At      time.Time `json:"at"`
	Refused string    `json:"refused,omitempty" doc:"Why, if it was."`
}

// SessionDir is a session's part of the state folder.
func SessionDir(state, session string) string { return filepath.Join(state, "sessions", session) }

// note appends to a file, so that the list is whole also for a time when the server was down.
func (r Reach) note(state, session string) {
	path := filepath.Join(SessionDir(state, session), reachedFile)
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		defer file.Close()
		_ = json.NewEncoder(file).Encode(r)
	}
}

// Reached is all that a session's wardens have noted, oldest first.
func Reached(state, session string) (all []Reach) {
	lines, _ := os.ReadFile(filepath.Join(SessionDir(state, session), reachedFile))
	for line := range bytes.Lines(lines) {
		if r := (Reach{}); json.Unmarshal(line, &r) == nil {
			all = append(all, r)
		}
	}
	return all
}

// Listen is the server's socket for its wardens.
func Listen(state string) (net.Listener, error) { return listenIn(state, serverSocket) }

type server struct{ *http.Client }

func newServer(state string) server {
	return server{&http.Client{Transport: &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn,
			error) {
			return dialIn(ctx, state, serverSocket)
		},
	}}}
}

func (s server) post(ctx context.Context, path string, body, reply any) error {
	encoded, _ := json.Marshal(body) // It always encodes.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://perch"+path, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	response, err := s.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return json.NewDecoder(response.Body).Decode(reply)
}

// permit waits out a restart of the server. A host that nobody could be asked about is refused meanwhile.
func (s server) permit(ctx context.Context, r Request) (verdict proxy.Verdict) {
	for s.post(ctx, PermitPath, r, &verdict) != nil && r.MayAsk && ctx.Err() == nil {
		time.Sleep(250 * time.Millisecond)
	}
	return verdict
}

func (s server) tell(r Report) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = s.post(ctx, ReportPath, r, &struct{}{})
}
