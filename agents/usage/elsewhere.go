package usage

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"perch/agents"
	"perch/agents/archive"
	"perch/store"
)

// Elsewhere keeps the calls in a conversation that has arrived from being counted here too. dir holds its parts.
// returns says that it has been here before, and so may have calls of this machine that are not counted yet.
func (s *Service) Elsewhere(ctx context.Context, driver agents.Driver, dir string, returns bool) error {
	if r := (&round{done: make(chan struct{})}); returns {
		select {
		case s.asked <- r:
			<-r.done
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	var calls []archive.Call
	var totals []archive.Reading
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		var reading archive.Reading
		found, err := callsIn(driver, path, &reading)
		if reading.RunningTotal != nil {
			totals = append(totals, reading)
		}
		calls = append(calls, found...)
		return err
	})
	if err == nil {
		err = s.saveElsewhere(ctx, driver, calls)
	}
	totaller, _ := driver.(archive.Totaller)
	for i := 0; i < len(totals) && err == nil; i++ {
		var known map[string]archive.Tokens
		r := totals[i]
		if known, err = s.recorded(ctx, totaller, r.RunningTotal.Start,
			[]int64{archive.Key(r.Conversation)}); err == nil {
			err = s.saveElsewhere(ctx, driver, unrecorded(driver.Info().Name, r, known))
		}
	}
	return err
}

func callsIn(driver agents.Driver, path string, reading *archive.Reading) (calls []archive.Call, err error) {
	if counter, ok := driver.(archive.LineCounter); ok && filepath.Ext(path) == ".jsonl" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		_, err = archive.Forward(file, 0, func(_ int64, line []byte) bool {
			if c := counter.CountLine(path, line, reading); plausible(c) {
				calls = append(calls, c)
			}
			return true
		})
		return calls, err
	}
	if counter, ok := driver.(interface {
		archive.RowCounter
		archive.Tabled
	}); ok {
		var part []byte
		part, err = os.ReadFile(path)
		for _, data := range counter.Rows(part) {
			calls = append(calls, counter.CountRow(data))
		}
	}
	return calls, err
}

func (s *Service) saveElsewhere(ctx context.Context, driver agents.Driver, calls []archive.Call) error {
	for some := range slices.Chunk(slices.DeleteFunc(calls, func(c archive.Call) bool { return !plausible(c) }),
		callsAtOnce) {
		if err := s.Store.Write(ctx, func(tx *store.Tx) (err error) {
			for i := 0; i < len(some) && err == nil; i++ {
				err = put(tx, some[i], driver.Info().Name, "", true)
			}
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}
