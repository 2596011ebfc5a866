// Package memory takes an agent's own record of a conversation out of its folder, and puts one in.
package memory

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"perch/agents"
	"perch/agents/account"
	"perch/agents/archive"
	"perch/agents/feature"
	"perch/agents/folder"
	"perch/agents/session"
)

// Config is what a Service needs.
type Config struct {
	Sessions *session.Manager
	Accounts *account.Service
	Environ  []string
	// Contained is what takes the place of an agent's folder in a session's box.
	Contained func(session, agent string, home agents.Home) agents.Home
	// Elsewhere is told of a conversation from another machine before its agent has it.
	Elsewhere func(ctx context.Context, driver agents.Driver, dir string, returns bool) error
}

// Service reaches the conversations of every agent and account.
type Service struct {
	Config
	locks folder.Locks
}

// New touches no conversation.
func New(config Config) *Service { return &Service{Config: config} }

// Feature plugs it into the server. Its gate must come before any that reads a conversation.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{Sessions: session.Hooks{Gate: s.Fetch}}
}

// Conversation is one agent's.
type Conversation struct {
	Agent string `json:"agent"`
	ID    string `json:"id"`
}

// Valid reports whether both names can be those of folders, and neither is a pattern or a flag.
func (c Conversation) Valid() bool { return archive.PlainName(c.Agent) && archive.PlainName(c.ID) }

// Part is a piece of a conversation. It has a File, which is open while the part is being visited, or else Data.
type Part struct {
	Name string
	File *os.File
	Data []byte
}

// Waiting is the folder in which a session's conversations that have arrived wait for their agents. Each has its parts
// in AGENT/ID.
func (s *Service) Waiting(session string) string {
	return filepath.Join(s.Sessions.FilesDir(session), ".conversations")
}

func (s *Service) waiting(session string, c Conversation) (dir string, exists bool) {
	dir = filepath.Join(s.Waiting(session), c.Agent, c.ID)
	_, err := os.Stat(dir)
	return dir, err == nil
}

// homes are the folders in which a session's agent may have left a conversation, the default account's first.
func (s *Service) homes(ctx context.Context, session, agent string) (_ agents.Driver, homes []home, _ error) {
	var driver agents.Driver
	places, err := s.Accounts.Places(ctx)
	for _, place := range places {
		if place.Agent == agent {
			driver, homes = place.Driver, append(homes, home{place.Home, false},
				home{s.Contained(session, agent, place.Home), true})
		}
	}
	return driver, homes, err
}

var errFound = errors.New("found")

// Has reports whether this machine can resume a session's conversation.
func (s *Service) Has(ctx context.Context, session string, c Conversation) bool {
	return errors.Is(s.Each(ctx, session, c, func(Part) error { return errFound }), errFound)
}

// Each visits the parts of a session's conversation. There are none for an agent whose records perch does not know.
func (s *Service) Each(ctx context.Context, session string, c Conversation, visit func(Part) error) error {
	if !c.Valid() {
		return nil
	}
	release, err := s.locks.Take(ctx, session)
	if err != nil {
		return err
	}
	defer release()
	if dir, waits := s.waiting(session, c); waits {
		return eachFile(dir, func(name string) error { return visitFile(os.DirFS(dir), name, name, visit) })
	}
	driver, homes, err := s.homes(ctx, session, c.Agent)
	switch driver := driver.(type) {
	case archive.Tabled:
		if database := latest(ctx, driver, homes, c.ID); database != "" {
			return driver.Export(ctx, database, c.ID, func(name string, data []byte) error {
				return visit(Part{Name: name, Data: data})
			})
		}
	case archive.Filed:
		found := filesOf(driver, homes, c.ID)
		for _, name := range slices.Sorted(maps.Keys(found)) {
			if err == nil {
				err = visitFile(found[name].home.files(), found[name].name, name, visit)
			}
		}
	}
	return err
}

// latest is the database that has the latest state of a conversation, or empty.
func latest(ctx context.Context, driver archive.Tabled, homes []home, conversation string) (database string) {
	var last int64
	for _, home := range homes {
		// A contained program could have made it a link.
		info, err := os.Lstat(home.Database)
		if err != nil || !info.Mode().IsRegular() && home.contained {
			continue
		}
		if at := driver.Changed(ctx, home.Database, conversation); at > last {
			database, last = home.Database, at
		}
	}
	return database
}

type stored struct {
	home home
	name string
	info fs.FileInfo
}

// filesOf has the latest copy of each file, under a name that is the same for every folder.
func filesOf(driver archive.Filed, homes []home, conversation string) map[string]stored {
	found := map[string]stored{}
	for _, home := range homes {
		files := home.files()
		for _, name := range driver.Files(files, conversation) {
			info, err := fs.Stat(files, name)
			placed := driver.Placed(name, conversation, "/")
			if other, known := found[placed]; err == nil && placed != "" && info.Mode().IsRegular() &&
				(!known || info.ModTime().After(other.info.ModTime())) {
				found[placed] = stored{home, name, info}
			}
		}
	}
	return found
}

// home is an agent's folder, or what stands in for it in a box.
type home struct {
	agents.Home
	contained bool
}

// files follows the person's own links, and none that a contained program has made.
func (h home) files() fs.FS {
	if h.contained {
		return confined(h.Dir)
	}
	return os.DirFS(h.Dir)
}

// confined is a folder in which no link leads out and no pipe blocks.
type confined string

func (dir confined) Open(name string) (fs.File, error) {
	root, err := os.OpenRoot(string(dir))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func visitFile(dir fs.FS, name, as string, visit func(Part) error) error {
	file, err := dir.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return visit(Part{Name: as, File: file.(*os.File)})
}

func eachFile(dir string, visit func(name string) error) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		return visit(name)
	})
}
