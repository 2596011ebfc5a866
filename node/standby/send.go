package standby

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"tailscale.com/atomicfile"

	"perch/agents"
	"perch/agents/bundle"
	"perch/agents/feature"
	"perch/agents/travel"
	"perch/node/access"
	"perch/node/fleet"
	"perch/node/spool"
	"perch/node/standby/copies"
	"perch/store"
)

// Freshness is how a session's copy stands.
type Freshness struct {
	Turn    int64     `json:"turn" doc:"The copy has the files and the agent's memory as they were after this turn."`
	At      time.Time `json:"at,omitzero" doc:"When it was last added to. Absent if there is no copy."`
	Current bool      `json:"current" doc:"Nothing waits to be sent."`
	NoRoom  bool      `json:"no_room,omitempty" doc:"The standby has no room for it, or for its news."`
	Dropped bool      `json:"dropped,omitempty" doc:"It had to make way for newer sessions."`

	// Seq is how far the session had got when it was last sent or refused, and LastTurn its turn.
	Seq      int64  `json:"seq"`
	LastTurn int64  `json:"last_turn"`
	Standby  string `json:"standby" doc:"The machine's id."`

	refused time.Time // when there was last no room
}

// The files of one session: what the standby has, and a bundle on its way with what it will have then.
const (
	freshnessFile = ".json"
	marksFile     = ".marks"
	bundleFile    = ".bundle"
	nextFile      = ".next"
)

func (s *Service) file(id, kind string) string { return filepath.Join(s.Dir, "standby", id+kind) }

func load[T any](path string) (value T) {
	data, _ := os.ReadFile(path)
	if json.Unmarshal(data, &value) != nil {
		return *new(T) // All is sent again.
	}
	return value
}

func save(path string, value any) error {
	data, err := json.Marshal(value)
	return cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o700), atomicfile.WriteFile(path, data, 0o600))
}

func (s *Service) readFreshness() map[string]Freshness {
	all := map[string]Freshness{}
	entries, _ := os.ReadDir(s.file("", "")) // There may be none.
	for _, entry := range entries {
		if id, is := strings.CutSuffix(entry.Name(), freshnessFile); is {
			all[id] = load[Freshness](s.file(id, freshnessFile))
		}
	}
	return all
}

func (s *Service) freshness(id string) (Freshness, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f, known := s.copies[id]
	return f, known
}

func (s *Service) setFreshness(on fleet.Client, id string, f Freshness) error {
	f.Standby = on.Machine()
	s.mu.Lock()
	s.copies[id] = f
	s.mu.Unlock()
	return save(s.file(id, freshnessFile), f)
}

// forget drops what is known of a session's copy.
func (s *Service) forget(id string) (err error) {
	for _, kind := range []string{nextFile, bundleFile, marksFile, freshnessFile} {
		err = errors.Join(err, os.RemoveAll(s.file(id, kind)))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.copies, id)
	return err
}

func codeOf(err error) string {
	if refusal, ok := errors.AsType[*access.Refusal](err); ok {
		return refusal.Code
	} else if p, ok := errors.AsType[*agents.Problem](err); ok {
		return p.Code
	}
	return ""
}

// send brings a session's copy up to date.
func (s *Service) send(ctx context.Context, to fleet.Client, state agents.Session) error {
	id, opening := state.ID, copies.CopyOpening{Active: state.Active}
	if state.Repository != "" {
		opening.History = store.Hash([]byte(state.Repository))
	}
	// From here on the standby may have a copy, which it could take over.
	if _, known := s.freshness(id); !known {
		if err := s.setFreshness(to, id, Freshness{}); err != nil {
			return err
		}
	}
	for again := true; again; {
		var has copies.CopyHolding
		if err := copies.Open.Call(ctx, to, copies.OpenRequest{InSession: feature.InSession{ID: id}, Body: opening},
			&has); err != nil {
			return err
		}
		next, resumed, err := s.prepare(ctx, state, has)
		if err == nil {
			err = s.deliver(ctx, to, next)
		}
		switch code := codeOf(err); code {
		case copies.CodeFull, agents.CodeDiskFull, agents.CodeTooLarge:
			f, _ := s.freshness(id)
			f.NoRoom, f.Dropped, f.Seq, f.refused = true, false, state.Seq, time.Now()
			return errors.Join(s.discard(id), s.setFreshness(to, id, f))
		case copies.CodeStale, bundle.CodeBad:
			if failure := s.discard(id); failure != nil || !resumed {
				return cmp.Or(failure, os.RemoveAll(s.file(id, marksFile)), err)
			}
		default:
			if err != nil {
				return err
			}
		}
		again = resumed
	}
	return nil
}

// discard drops a bundle that is on its way.
func (s *Service) discard(id string) error {
	return errors.Join(os.RemoveAll(s.file(id, nextFile)), os.RemoveAll(s.file(id, bundleFile)))
}

// prepare packs what a standby lacks, unless a bundle is on its way.
func (s *Service) prepare(
	ctx context.Context, state agents.Session, has copies.CopyHolding,
) (next bundle.Marks, resumed bool, err error) {
	id, epoch := state.ID, s.Store.Epoch()
	next = load[bundle.Marks](s.file(id, nextFile))
	if m := next.Manifest; m.Epoch == epoch && (m.Version == has.Version || m.Base == has.Version || m.Base == "") {
		return next, true, nil
	}
	packing := travel.Packing{Has: has.Has, Limit: min(has.Budget, s.Travel.Room()/2) + 1}
	if base := load[bundle.Marks](s.file(id, marksFile)); base.Manifest.Version == has.Version &&
		base.Manifest.Epoch == epoch {
		packing.Base = base
	}
	pack := func() (bundle.Marks, error) {
		return spool.Write(s.file(id, bundleFile), func(to io.Writer) (bundle.Marks, error) {
			return s.Travel.Pack(ctx, to, id, packing)
		})
	}
	// Files that a turn is working on are of no one moment, and so are sent only if the standby has none.
	hasBase := packing.Base.Manifest.Version != ""
	if hasBase && state.Running() {
		packing.LogOnly, err = s.Travel.AtWork(ctx, id, state.TurnNumber()-1)
	}
	if err = cmp.Or(err, s.discard(id)); err != nil {
		return next, false, err
	}
	if next, err = pack(); errors.Is(err, travel.ErrOvertaken) && hasBase {
		packing.LogOnly = true
		next, err = pack()
	}
	if err != nil && !errors.Is(err, travel.ErrOvertaken) {
		return next, false, err
	}
	return next, false, save(s.file(id, nextFile), next)
}

func (s *Service) deliver(ctx context.Context, to fleet.Client, next bundle.Marks) error {
	m := next.Manifest
	put := func(piece spool.Piece) (received spool.Received, err error) {
		s.sent.Add(int64(len(piece.RawBody)))
		err = copies.PutPiece.Call(ctx, to, copies.PieceRequest{InSession: feature.InSession{ID: m.ID}, Piece: piece},
			&received)
		return received, err
	}
	err := spool.Send(ctx, s.file(m.ID, bundleFile), m.Version, put, func(_, _ int64) {})
	if errors.Is(err, os.ErrNotExist) {
		return cmp.Or(s.discard(m.ID), err)
	} else if err != nil {
		return err
	}
	return cmp.Or(os.Rename(s.file(m.ID, nextFile), s.file(m.ID, marksFile)), s.discard(m.ID),
		s.setFreshness(to, m.ID, Freshness{Turn: m.Turn, LastTurn: m.LastTurn, At: time.Now().UTC(), Seq: m.Seq}))
}
