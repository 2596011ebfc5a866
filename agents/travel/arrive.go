package travel

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/google/uuid"
	"tailscale.com/atomicfile"

	"perch/agents"
	"perch/agents/bundle"
	"perch/agents/memory"
	"perch/store"
)

const (
	// planName, in an arrival's folder, says that it has been accepted. From then on it is never refused.
	planName = "plan.json"
	// arrivedKey and a move's id are the setting that names the session which that has brought.
	arrivedKey = "travel:arrived:"
)

// Arrival is an unpacked bundle that is to become a session.
type Arrival struct {
	// Move names it, and is a UUID.
	Move string
	// Bundle is the folder. It must stay until the arrival is over.
	Bundle string
	// Packs come before the bundle's own commits.
	Packs []Pack
	// From is the name of the machine that it comes from. It is empty for a file, whose code may be a stranger's.
	From string
	// Repository is this machine's copy, if it has one.
	Repository string
}

// plan is an arrival that has been accepted.
type plan struct {
	Arrival
	Session, Dir string
	// Skip is how many lines of the log the session has from an earlier stay.
	Skip int
	// Fork says that another session here has the same id or conversation. It then takes no conversation along.
	Fork bool
}

// Arrive makes a session, at rest, and returns its id. It is safe to repeat. After a failure, Outcome says whether it
// was accepted all the same.
func (s *Service) Arrive(ctx context.Context, a Arrival) (id string, err error) {
	release, err := s.locks.Take(ctx, a.Move)
	if err != nil {
		return "", err
	}
	defer release()
	if id, err := s.outcome(ctx, a.Move); id != "" || err != nil {
		return id, err
	}
	m, err := bundle.ReadManifest(a.Bundle)
	if err != nil {
		return "", err
	}
	// Two bundles of one session must not both take its id.
	leave, err := s.locks.Take(ctx, "session "+m.ID)
	if err != nil {
		return "", err
	}
	defer leave()
	if err := s.accept(ctx, a, m); err != nil {
		return "", cmp.Or(err, s.takeBack(context.WithoutCancel(ctx), a.Move))
	}
	return s.outcome(ctx, a.Move)
}

func (s *Service) accept(ctx context.Context, a Arrival, m bundle.Manifest) error {
	if err := errors.Join(os.MkdirAll(s.ArrivalDir(a.Move), 0o700), s.takeBack(ctx, a.Move)); err != nil {
		return err
	}
	earlier, err := s.Sessions.Get(ctx, m.ID)
	if err != nil && !agents.HasCode(err, agents.CodeNotFound) {
		return err
	}
	var left departure
	if earlier.MovedTo != nil && earlier.PauseOf(agents.PauseSealed).Code == CodeMoved {
		if _, err := s.Store.Setting(ctx, m.ID, departureKey, &left); err != nil {
			return err
		}
	}
	p := plan{Arrival: a, Session: m.ID}
	if p.Skip, err = checkLog(a.Bundle, left.Move); err != nil {
		return err
	} else if err := cmp.Or(checkTimes(m.Created, m.Active, m.At), checkSizes(a.Bundle)); err != nil {
		return err
	} else if err := checkBlobs(a.Bundle); err != nil {
		return err
	}
	if p.Skip < 0 && earlier.ID != "" {
		p.Session, earlier = uuid.NewSHA1(uuid.NameSpaceURL, []byte("arrival:"+a.Move)).String(), agents.Session{}
	}
	others, err := s.Store.SessionsOf(ctx, cmp.Or(m.Conversation, "none"))
	if err != nil {
		return err
	}
	// A fork that has had no turn carries its source's conversation, of which this machine may have more.
	shared := m.ForkAt != "" && s.Memory.Has(ctx, p.Session,
		memory.Conversation{Agent: m.Spec.Agent, ID: m.Conversation})
	p.Skip, p.Fork = max(p.Skip, 0), len(others) > 0 || shared || p.Session != m.ID
	if p.Dir, err = s.place(ctx, a, m, p.Session, earlier); err != nil {
		return err
	}
	data, _ := json.Marshal(p) // It always encodes.
	return atomicfile.WriteFile(filepath.Join(s.ArrivalDir(a.Move), planName), data, 0o600)
}

// Outcome is the id of the session that an arrival has brought, or empty if it has not been accepted. It finishes one
// that was cut short, and may give the id together with the reason why it could not.
func (s *Service) Outcome(ctx context.Context, move string) (string, error) {
	release, err := s.locks.Take(ctx, move)
	if err != nil {
		return "", err
	}
	defer release()
	return s.outcome(ctx, move)
}

func (s *Service) outcome(ctx context.Context, move string) (id string, err error) {
	if _, err := s.Store.Setting(ctx, "", arrivedKey+move, &id); err != nil {
		return "", err
	}
	var p plan
	data, err := os.ReadFile(filepath.Join(s.ArrivalDir(move), planName))
	if errors.Is(err, os.ErrNotExist) {
		return id, nil
	} else if err = cmp.Or(err, json.Unmarshal(data, &p)); err != nil {
		return id, err
	}
	for _, path := range s.made(move) {
		_ = os.Remove(marker(path, move)) // A worktree has none.
	}
	if id == "" {
		err = s.carryOut(ctx, p)
	}
	if agents.HasCode(err, agents.CodeNotFound) { // It was deleted while it arrived.
		err = s.Store.Write(ctx, p.done)
	}
	if err != nil {
		return p.Session, err
	}
	select {
	case s.arrived <- p.Session:
	default:
	}
	return p.Session, os.RemoveAll(s.ArrivalDir(move))
}

func (p plan) done(tx *store.Tx) error {
	return errors.Join(tx.SetSetting("", arrivedKey+p.Move, p.Session), tx.DeleteSetting(p.Session, progressKey),
		tx.DeleteSetting(p.Session, departureKey))
}

// Abandon clears an arrival away, unless it has been accepted. Then it is as Outcome.
func (s *Service) Abandon(ctx context.Context, move string) (id string, err error) {
	release, err := s.locks.Take(ctx, move)
	if err != nil {
		return "", err
	}
	defer release()
	if id, err := s.outcome(ctx, move); id != "" || err != nil {
		return id, err
	} else if err := s.takeBack(ctx, move); err != nil {
		return "", err
	}
	return "", os.RemoveAll(s.ArrivalDir(move))
}
