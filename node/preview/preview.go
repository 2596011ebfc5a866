// Package preview finds the servers that agents start, and publishes them on the tailnet for the owner. It finds them
// in the system's process and socket tables, and connects to none until its preview is opened.
package preview

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"perch/agents"
	"perch/agents/contain/box"
	"perch/agents/session"
	"perch/node/tailnet"
	"perch/store"
)

const settingKey = "previews"

// ServerState is what the owner has made of a server.
type ServerState string

const (
	Found     ServerState = "found"
	Published ServerState = "published"
	Dismissed ServerState = "dismissed"
)

// SessionServer is a server that belongs to a session.
type SessionServer struct {
	Port  int         `json:"port" doc:"Its port on the machine."`
	Name  string      `json:"name" doc:"Its program, such as vite."`
	State ServerState `json:"state" enum:"found,published,dismissed"`
	URL   string      `json:"url,omitempty" doc:"Its preview. Absent unless it is published and the tailnet is up."`
}

// SessionServers is what listens in one session.
type SessionServers struct {
	Servers []SessionServer `json:"servers" doc:"By port."`
	Problem *agents.Problem `json:"problem,omitempty" doc:"Why perch cannot look. An empty list then does not mean that nothing listens."`
	Blocked *agents.Problem `json:"blocked,omitempty" doc:"Why none of them can be published."`
}

// Config is what a Service needs.
type Config struct {
	// Doors lead to the networks of contained programs.
	Doors    func() []box.Door
	Store    *store.Store
	Sessions *session.Manager
	Tailnet  *tailnet.Node
	// Changed is called when a list may differ. It must not block.
	Changed func()
	// GuestEdits switches previews off for a session. It is asked on every request to one, and must not call the
	// Service.
	GuestEdits func(ctx context.Context, session string) bool
	// Commands, if not nil, lists the person's own running commands, whose servers count as an agent's do. It must not
	// block.
	Commands func() []session.Running
}

// Service keeps the servers of all sessions, and their previews.
type Service struct {
	config  Config
	blocked func(ctx context.Context, session string) bool
	wake    chan struct{}
	serving sync.WaitGroup
	// published holds the sessions that have a preview, for those who cannot wait for mu.
	published atomic.Pointer[map[string]bool]

	mu      sync.Mutex
	finder  *finder
	watched []watched
	looked  []watched       // watched and the commands, at the last look
	stale   <-chan struct{} // closed once watched may be out of date
	found   map[place]*server
	problem *agents.Problem
	choices map[place]*choice
	shown   map[string]SessionServers
	stopped bool
}

// place names a server across its restarts.
type place struct {
	Session string `json:"session"`
	Port    int    `json:"port"`
}

// choice is a server that the owner has published or dismissed.
type choice struct {
	place
	State       ServerState `json:"state"`
	TailnetPort int         `json:"tailnet_port,omitempty"`

	missing time.Time // since when the server has been gone, if it is
	door    *door
}

// Open reads the stored choices. It looks at nothing before Run.
func Open(ctx context.Context, builtIn []agents.Driver, config Config) (*Service, error) {
	s := &Service{config: config, blocked: config.GuestEdits,
		wake: make(chan struct{}, 1), finder: newFinder(namesOf(builtIn), config.Doors), choices: map[place]*choice{}}
	var stored []*choice
	_, err := config.Store.Setting(ctx, "", settingKey, &stored)
	for _, c := range stored {
		s.choices[c.place] = c
	}
	s.notePublished()
	return s, err
}

// Publishes reports whether a session has a preview. It never blocks.
func (s *Service) Publishes(id string) bool { return (*s.published.Load())[id] }

func (s *Service) notePublished() {
	published := map[string]bool{}
	for at, c := range s.choices {
		published[at.Session] = published[at.Session] || c.State == Published
	}
	s.published.Store(&published)
}

func guestProblem() *agents.Problem {
	return &agents.Problem{Code: "guest_can_edit",
		Detail: "Previews are off while a guest can edit this session's files.",
		Remedy: "Revoke the share link, and look over the guest's changes first."}
}

func cannotLook(err error) *agents.Problem {
	return &agents.Problem{
		Code: "cannot_look", Detail: fmt.Sprintf("perch cannot look for servers: %v.", err), Remedy: lookRemedy,
	}
}

// List returns a session's servers as last seen.
func (s *Service) List(ctx context.Context, id string) (SessionServers, error) {
	if _, err := s.config.Sessions.Get(ctx, id); err != nil {
		return SessionServers{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.listOf(id), nil
}

func (s *Service) listOf(id string) SessionServers {
	list := s.shown[id]
	list.Servers = append([]SessionServer{}, list.Servers...)
	return list
}
