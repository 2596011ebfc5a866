package usage

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"perch/agents/archive"
	"perch/store"
)

const callsAtOnce = 500

// progress is how far a file has been read, and what its next lines need of the earlier ones.
type progress struct {
	archive.File
	Offset, Seal int64
	archive.Reading
}

// scan reads what is new. It returns the files that could not be read, and goes on without them.
func (s *Service) scan(ctx context.Context) (troubles []error) {
	places, err := s.Places(ctx)
	if err == nil && s.files == nil {
		err = s.loadProgress(ctx)
	}
	if err != nil {
		return []error{err}
	}
	note := func(err error) {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			troubles = append(troubles, err)
		}
	}
	for _, place := range places {
		switch counter := place.Driver.(type) {
		case archive.RowCounter:
			note(s.readRows(ctx, place, counter))
		case archive.LineCounter:
			for _, file := range counter.UsageFiles(place) {
				if ctx.Err() == nil && s.files[file.Path].File != file {
					note(s.readLines(ctx, place.Agent, counter, file))
				}
			}
		}
	}
	if ctx.Err() == nil {
		note(s.reconcile(ctx, places))
	}
	return troubles
}

func (s *Service) loadProgress(ctx context.Context) error {
	stored, err := store.Column[[]byte](ctx, s.Store, `SELECT progress FROM usage_files`)
	if err != nil {
		return err
	}
	s.files = map[string]progress{}
	var gone []string
	for _, data := range stored {
		var p progress
		if json.Unmarshal(data, &p) != nil {
			continue
		}
		// A running total outlives its file, since a fork's goes on from it.
		if _, err := os.Stat(p.Path); errors.Is(err, fs.ErrNotExist) && p.RunningTotal == nil {
			gone = append(gone, p.Path)
		} else {
			s.files[p.Path] = p
		}
	}
	if len(gone) == 0 {
		return nil
	}
	list, _ := json.Marshal(gone)
	return s.Store.Exec(ctx, `DELETE FROM usage_files WHERE path IN (SELECT value FROM json_each(?))`, string(list))
}

func (s *Service) readLines(ctx context.Context, agent string, counter archive.LineCounter, found archive.File) error {
	file, err := os.Open(found.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	p := s.files[found.Path]
	if p.Seal != archive.Seal(file, p.Offset) {
		p = progress{}
	}
	var calls []archive.Call
	p.Offset, err = archive.Forward(file, p.Offset, func(_ int64, line []byte) bool {
		if c := counter.CountLine(found.Path, line, &p.Reading); plausible(c) {
			calls = append(calls, c)
		}
		return ctx.Err() == nil
	})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	p.File, p.Seal, p.Unchecked = found, archive.Seal(file, p.Offset), p.RunningTotal != nil
	return s.save(ctx, agent, calls, &p)
}

// save writes in small commits, so that no session waits. A call that is saved twice still counts once.
func (s *Service) save(ctx context.Context, agent string, calls []archive.Call, p *progress) error {
	calls = slices.DeleteFunc(calls, func(c archive.Call) bool { return !plausible(c) })
	projects := map[string]string{}
	for _, c := range calls {
		if _, known := projects[c.Dir]; !known && filepath.IsAbs(c.Dir) {
			project, err := s.projectOf(ctx, c.Dir)
			if err != nil {
				return err
			}
			projects[c.Dir] = project
		}
	}
	for some := range slices.Chunk(calls, callsAtOnce) {
		if err := s.Store.Write(ctx, func(tx *store.Tx) (err error) {
			for _, c := range some {
				if err = put(tx, c, agent, projects[c.Dir], false); err != nil {
					break
				}
			}
			return err
		}); err != nil {
			return err
		}
		s.writes.Add(1)
	}
	if p == nil {
		return nil
	}
	data, err := json.Marshal(p)
	if err == nil {
		err = s.Store.Exec(ctx, `INSERT OR REPLACE INTO usage_files VALUES (?, ?)`, p.Path, data)
	}
	if err == nil {
		s.files[p.Path] = *p
	}
	return err
}
