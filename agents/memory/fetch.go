package memory

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"perch/agents"
	"perch/agents/archive"
)

// Fetch puts a parked session's conversation where its agent will look: one that has arrived, or one that is on the
// other side of a box.
func (s *Service) Fetch(ctx context.Context, state agents.Session) error {
	c := Conversation{state.Spec.Agent, state.Conversation}
	if state.Process != agents.ProcessParked || !c.Valid() || state.PauseOf(agents.PauseSealed) != nil {
		return nil
	}
	release, err := s.locks.Take(ctx, state.ID)
	if err != nil {
		return err
	}
	defer release()
	if err := s.fetch(ctx, state, c); err != nil {
		if _, worded := errors.AsType[*agents.Problem](err); worded {
			return err
		}
		return agents.Problemf(agents.CodeResumeFailed, "The agent could not be given its conversation: %v.", err).
			WithRemedy("Try again, or go on with another agent.")
	}
	return nil
}

func (s *Service) fetch(ctx context.Context, state agents.Session, c Conversation) error {
	driver, homes, err := s.homes(ctx, state.ID, c.Agent)
	if err != nil || driver == nil {
		return err
	}
	dir, arrived := s.waiting(state.ID, c)
	switch format := driver.(type) {
	case archive.Filed:
		if !arrived {
			return nil
		}
		old := filesOf(format, homes, c.ID)
		if err := s.Elsewhere(ctx, driver, dir, len(old) > 0); err != nil {
			return err
		}
		err = placeFiles(format, dir, homes[0].Dir, old, c.ID, state.Spec.Dir)
	case archive.Tabled:
		to, from := homes[0], latest(ctx, format, homes, c.ID)
		if state.Spec.IsContained() {
			to = homes[1]
		}
		if !arrived && (from == "" ||
			format.Changed(ctx, from, c.ID) <= format.Changed(ctx, to.Database, c.ID)) {
			return nil
		} else if arrived {
			err = s.Elsewhere(ctx, driver, dir, from != "")
		} else {
			err = export(ctx, format, from, c.ID, dir)
		}
		if err == nil {
			err = s.importTo(ctx, driver, to, state, dir)
		}
	}
	if err != nil {
		return err
	}
	return discard(dir)
}

// discard leaves all of a folder or none of it under its name.
func discard(dir string) error {
	gone := dir + " placed"
	if err := errors.Join(os.RemoveAll(gone), os.Rename(dir, gone)); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return os.RemoveAll(gone)
}

func export(ctx context.Context, format archive.Tabled, database, conversation, dir string) error {
	partial := dir + " partial"
	if err := os.RemoveAll(partial); err != nil {
		return err
	}
	if err := format.Export(ctx, database, conversation, func(name string, data []byte) error {
		path := filepath.Join(partial, name)
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600))
	}); err != nil {
		return err
	}
	return os.Rename(partial, dir)
}

func (s *Service) importTo(ctx context.Context, driver agents.Driver, to home, state agents.Session, dir string) error {
	// What a contained program has written is never opened for writing outside.
	for _, suffix := range []string{"", "-wal", "-shm", "-journal"} {
		if !to.contained {
			break
		} else if err := os.RemoveAll(to.Database + suffix); err != nil {
			return err
		}
	}
	run := func(env []string, args ...string) error {
		program, err := s.Sessions.Agents.Executable(driver.Info(), "")
		if err != nil {
			return err
		}
		cmd := exec.CommandContext(ctx, program, args...)
		if cmd.Dir, err = os.MkdirTemp("", "perch-empty"); err != nil {
			return err
		}
		defer os.RemoveAll(cmd.Dir)
		cmd.Env = agents.LayOver(s.Environ, append(env, "PWD="+cmd.Dir))
		if said, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, agents.Head(strings.TrimSpace(agents.PlainOutput(string(said))), 500))
		}
		return nil
	}
	return driver.(archive.Tabled).Import(ctx, archive.Import{
		Database: to.Database, Conversation: state.Conversation, Parts: os.DirFS(dir), Dir: state.Spec.Dir,
		Repository: state.Repository, Run: run,
	})
}
