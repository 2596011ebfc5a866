package copies

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/uuid"

	"perch/agents"
	"perch/agents/bundle"
	"perch/node/spool"
)

// namedTips bounds the commits that a standby names.
const namedTips = 16

// The codes with which a copy is refused.
const (
	CodeFull  = "standby_full"
	CodeStale = "stale_copy" // the bundle adds to something that is not here
	CodeTaken = "taken_over"
)

// CopyOpening announces a bundle.
type CopyOpening struct {
	History string    `json:"history,omitempty" pattern:"^[0-9a-f]{0,32}$" doc:"The same for all sessions of one repository."`
	Active  time.Time `json:"active_at" doc:"The oldest copies are dropped first."`
}

// CopyHolding is what a standby has of a session.
type CopyHolding struct {
	Version string   `json:"version,omitempty"`
	Has     []string `json:"has,omitempty" doc:"Commits."`
	Budget  int64    `json:"budget"`
}

// Inventory is what a standby has of a machine.
type Inventory struct {
	Versions map[string]string `json:"versions" doc:"By session."`
	Budget   int64             `json:"budget"`
}

func errTaken() error { return agents.Problemf(CodeTaken, "The standby has taken this session over.") }

func (s *Service) inventory(ctx context.Context) (in Inventory, err error) {
	in.Versions = map[string]string{}
	err = s.asSender(ctx, "", func(sh shelf, sender Sender) error {
		in.Budget = sender.Budget
		for _, id := range namesIn(sh.copyDir("")) {
			if m, err := sh.manifest(id); err == nil && (m.ID == id || m.ID == "") {
				in.Versions[id] = m.Version
			}
		}
		return nil
	})
	return in, err
}

func (s *Service) open(ctx context.Context, id string, o CopyOpening) (h CopyHolding, err error) {
	err = s.asSender(ctx, id, func(sh shelf, sender Sender) error {
		if taken, err := s.taken(ctx, sh, id); taken != nil || err != nil {
			return cmp.Or(err, errTaken())
		}
		m, err := sh.manifest(id)
		packs, e := sh.packs(o.History), sh.entry(id)
		h = CopyHolding{Version: m.Version, Budget: sender.Budget}
		for _, pack := range packs[max(0, len(packs)-namedTips):] {
			h.Has = append(h.Has, pack.Tip)
		}
		if m.Checkout != nil && e.History == o.History && m.Checkout.Head != "" {
			h.Has = append(h.Has, m.Checkout.Head)
		}
		e.History, e.Active = cmp.Or(o.History, e.History), o.Active
		return cmp.Or(err, sh.note(e))
	})
	return h, err
}

// receive unpacks a bundle with its last piece.
func (s *Service) receive(ctx context.Context, id string, piece spool.Piece) (received spool.Received, err error) {
	err = s.asSender(ctx, id, func(sh shelf, sender Sender) error {
		if taken, err := s.taken(ctx, sh, id); taken != nil || err != nil {
			return cmp.Or(err, errTaken())
		} else if _, err := os.Stat(sh.copyDir(id)); err != nil {
			return errStale()
		}
		have, err := sh.manifest(id)
		if received.Bytes = piece.Size; err != nil || have.Version == piece.Version {
			return err
		}
		// A machine sends one bundle at a time, which bounds what is half there.
		for _, other := range namesIn(sh.copyDir("")) {
			if other != id && piece.Offset == 0 {
				err = errors.Join(err, spool.Clear(sh.copyDir(other)))
			}
		}
		if piece.Size > sender.Budget {
			return errFull(sender)
		} else if err == nil {
			received, err = spool.Receive(sh.copyDir(id), piece, s.Travel.Room()/2)
		}
		if err != nil || received.Bytes < piece.Size {
			return err
		}
		defer s.Changed()
		return cmp.Or(s.accept(sh, sender, id, spool.Path(sh.copyDir(id), piece.Version), have),
			spool.Clear(sh.copyDir(id)))
	})
	return received, err
}

func errStale() error {
	return agents.Problemf(CodeStale, "The standby does not have what this adds to.")
}

func errFull(sender Sender) error {
	return agents.Problemf(CodeFull, "It does not fit into the standby's %d MiB.", sender.Budget>>20)
}

func (s *Service) accept(sh shelf, sender Sender, id, path string, have bundle.Manifest) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	m, size, err := bundle.Check(file, min(sender.Budget, s.Travel.Room()))
	e := sh.entry(id)
	switch {
	case agents.HasCode(err, agents.CodeTooLarge):
		return errFull(sender)
	case err != nil:
		return err
	case m.ID != id:
		return bundle.Bad("it is of another session")
	case m.Base != "" && m.Base != have.Version, m.Checkout != nil && !sh.hasAll(e.History, m.Checkout.After, have):
		return errStale()
	}
	// After a restore the machine may have less than its copy, which is then kept beside the new one.
	apart := m.Base == "" && have.ID != "" && have.Epoch != m.Epoch && have.LastTurn > 0
	if m.Base == "" && !apart {
		size -= e.Size
	}
	if room, err := sh.makeRoom(e, size, sender.Budget); !room {
		return cmp.Or(err, errFull(sender))
	}
	if earlier := e; apart {
		earlier.id, earlier.Active = uuid.NewString(), have.Active
		err = cmp.Or(sh.note(earlier), os.Rename(sh.bundle(id), sh.bundle(earlier.id)))
	} else if m.Base == "" {
		err = cmp.Or(bundle.Spoil(sh.bundle(id)), os.RemoveAll(sh.bundle(id)))
	}
	if err = cmp.Or(err, file.Sync()); err != nil {
		return err
	} else if err := os.Rename(path, filepath.Join(sh.copyDir(id), checkedName)); err != nil {
		return err
	}
	return sh.unpack(id)
}

// hasAll reports whether a repository's packs have the commits that a bundle has left out.
func (sh shelf) hasAll(key string, commits []string, have bundle.Manifest) bool {
	known := []string{cmp.Or(have.Checkout, &bundle.Checkout{}).Head}
	known = append(known, cmp.Or(have.Checkout, &bundle.Checkout{}).After...)
	for _, pack := range sh.packs(key) {
		known = append(known, pack.Tip)
	}
	return !slices.ContainsFunc(commits, func(commit string) bool { return !slices.Contains(known, commit) })
}

// drop deletes a session's copies. One that has been taken over has none.
func (s *Service) drop(ctx context.Context, id string) error {
	defer s.Changed()
	return s.asSender(ctx, id, func(sh shelf, _ Sender) error {
		_, err := s.taken(ctx, sh, id)
		for _, name := range namesIn(sh.copyDir("")) {
			if m, _ := bundle.ReadManifest(sh.bundle(name)); err == nil && (name == id || m.ID == id) {
				err = sh.remove(name)
			}
		}
		return err
	})
}
