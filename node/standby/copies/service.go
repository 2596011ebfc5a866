// Package copies is a standby's side: it keeps other machines' sessions as unpacked bundles, which nothing runs or
// obeys, and makes one live when the owner says so.
package copies

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/google/uuid"
	"tailscale.com/atomicfile"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/folder"
	"perch/agents/handover"
	"perch/agents/session"
	"perch/agents/travel"
	"perch/node/fleet"
	"perch/store"
)

const (
	senderKey     = "standby:sender:"
	defaultBudget = 10 << 30
)

// Config is what a Service needs.
type Config struct {
	Store     *store.Store
	Sessions  *session.Manager
	Travel    *travel.Service
	Handovers *handover.Service
	Fleet     *fleet.Fleet
	Dir       string // the data folder
	// Changed announces "copies".
	Changed func()
}

// Service is the copies on one machine.
type Service struct {
	Config
	locks folder.Locks // of shelves

	mu      sync.Mutex
	senders map[string]Sender // by the machine's id
}

// Sender is a machine that may keep copies here.
type Sender struct {
	Machine agents.Node `json:"machine"`
	Budget  int64       `json:"budget" doc:"Bytes."`
}

// New reads the senders.
func New(ctx context.Context, config Config) (*Service, error) {
	s := &Service{Config: config, senders: map[string]Sender{}}
	all, err := store.Settings[Sender](ctx, config.Store, senderKey+"*")
	for _, one := range all {
		s.senders[strings.TrimPrefix(one.Key, senderKey)] = one.Value
	}
	return s, err
}

// shelf is the folder of one machine's copies.
type shelf string

func (s *Service) shelfOf(machine string) shelf {
	return shelf(filepath.Join(s.Dir, "copies", store.Hash([]byte(machine))[:16]))
}

func (s *Service) shelves() (all []shelf) {
	for _, name := range namesIn(filepath.Join(s.Dir, "copies")) {
		all = append(all, shelf(filepath.Join(s.Dir, "copies", name)))
	}
	return all
}

func (sh shelf) path(names ...string) string {
	return filepath.Join(append([]string{string(sh)}, names...)...)
}

// The parts of a shelf.
func (sh shelf) machineFile() string       { return sh.path("machine.json") }
func (sh shelf) copyDir(id string) string  { return sh.path("sessions", id) }
func (sh shelf) bundle(id string) string   { return sh.path("sessions", id, "bundle") }
func (sh shelf) history(key string) string { return sh.path("histories", key) }
func (sh shelf) takeover(id string) string { return sh.path("takeovers", id) }

func namesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // There may be none.
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func readJSON(path string, into any) bool {
	data, err := os.ReadFile(path)
	return err == nil && json.Unmarshal(data, into) == nil
}

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	return cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o700), atomicfile.WriteFile(path, data, 0o600))
}

func sizeOf(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		} else if info, err := entry.Info(); err == nil && !info.IsDir() {
			size += info.Size()
		}
		return nil
	})
	return size
}

// Admits reports whether a device may send copies, or has yet to hear of a takeover.
func (s *Service) Admits(device string) bool {
	_, granted := s.sender(device)
	return granted || len(namesIn(s.shelfOf(device).takeover(""))) > 0
}

func (s *Service) sender(machine string) (Sender, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sender, granted := s.senders[machine]
	return sender, granted
}

// locked acts on a shelf that nothing else is using.
func (s *Service) locked(ctx context.Context, sh shelf, act func() error) error {
	release, err := s.locks.Take(ctx, string(sh))
	if err != nil {
		return err
	}
	defer release()
	return act()
}

// CodeNotStandby refuses a machine that has no leave to keep copies here.
const CodeNotStandby = "not_standby"

// asSender is locked for the caller's own shelf. id, unless empty, must be a session's.
func (s *Service) asSender(ctx context.Context, id string, act func(shelf, Sender) error) error {
	device := auth.PrincipalOf(ctx).DeviceID
	return s.locked(ctx, s.shelfOf(device), func() error {
		sender, granted := s.sender(device)
		if !granted {
			return agents.Problemf(CodeNotStandby, "That machine is not this one's standby.").
				WithRemedy("Choose it again under Machines.")
		} else if id != "" && !isID(id) {
			return agents.NoSession()
		}
		return act(s.shelfOf(device), sender)
	})
}

func isID(id string) bool {
	parsed, err := uuid.Parse(id)
	return err == nil && parsed.String() == id
}

// Leave is what the owner allows another machine.
type Leave struct {
	Budget int64 `json:"budget,omitempty" minimum:"0" doc:"Bytes of this machine's disk. By default as before, or 10 GiB."`
}

func (s *Service) grant(ctx context.Context, typed string, leave Leave) (Sender, error) {
	member, err := s.Fleet.Find(typed)
	if err == nil && member.Self {
		err = agents.Problemf(agents.CodeInvalid, "A machine cannot be its own standby.").WithRemedy("Choose another.")
	}
	if err != nil {
		return Sender{}, err
	}
	earlier, _ := s.sender(member.ID)
	sender, sh := Sender{member.Node(), cmp.Or(leave.Budget, earlier.Budget, defaultBudget)}, s.shelfOf(member.ID)
	defer s.Changed()
	return sender, s.locked(ctx, sh, func() error {
		if err := cmp.Or(writeJSON(sh.machineFile(), sender.Machine),
			s.Store.SetSetting(ctx, "", senderKey+member.ID, sender)); err != nil {
			return err
		}
		s.mu.Lock()
		s.senders[member.ID] = sender
		s.mu.Unlock()
		return sh.fit(sender.Budget)
	})
}

// revoke deletes a machine's copies. It can still learn of its takeovers.
func (s *Service) revoke(ctx context.Context, machine string) error {
	sh := s.shelfOf(machine)
	defer s.Changed()
	return s.locked(ctx, sh, func() error {
		if err := s.conclude(ctx, sh); err != nil {
			return err
		}
		err := s.Store.Write(ctx, func(tx *store.Tx) error { return tx.DeleteSetting("", senderKey+machine) })
		if err != nil {
			return err
		}
		s.mu.Lock()
		delete(s.senders, machine)
		s.mu.Unlock()
		if len(namesIn(sh.takeover(""))) == 0 {
			return os.RemoveAll(string(sh))
		}
		return errors.Join(os.RemoveAll(sh.copyDir("")), os.RemoveAll(sh.history("")))
	})
}
