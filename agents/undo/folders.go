package undo

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/snapshot"
)

const (
	scanLimit = 5 * time.Minute
	// refusalTime is how long a folder that is too large is not tried again.
	refusalTime = 5 * time.Minute
)

// watched is a folder and the turns that run in it. Its fields are for whoever holds the lock on its path.
type watched struct {
	*snapshot.Folder
	turns     map[*turn]bool
	unwatched bool
}

type refusal struct {
	err   error
	until time.Time
}

// Roots is a session's folders with symlinks resolved, less any that lies in another, and added ones that are gone.
func Roots(spec agents.Spec) (roots []string) {
	var all []string
	for _, dir := range spec.Folders() {
		if _, err := os.Stat(dir); err == nil || dir == spec.Dir {
			all = append(all, snapshot.Resolved(dir))
		}
	}
	slices.Sort(all)
	for _, dir := range all {
		if !inAny(dir, roots) {
			roots = append(roots, dir)
		}
	}
	return roots
}

// rootOf is the one of some folders that holds a path, or empty.
func rootOf(path string, roots []string) string {
	for _, root := range roots {
		if folder.Within(path, root) {
			return root
		}
	}
	return ""
}

func inAny(path string, roots []string) bool { return rootOf(path, roots) != "" }

func (s *Service) folderAt(root string) *watched {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.watched[root] == nil {
		s.watched[root] = &watched{Folder: s.snapshots.Folder(root), turns: map[*turn]bool{}}
	}
	return s.watched[root]
}

// inFolder waits for a folder's lock. A snapshot stays in memory only while a turn runs there.
func (s *Service) inFolder(ctx context.Context, root string, use func(*watched) error) error {
	release, err := s.locks.Take(ctx, root)
	if err != nil {
		return err
	}
	defer release()
	w := s.folderAt(root)
	err = use(w)
	if len(w.turns) > 0 {
		return err
	}
	s.mu.Lock()
	delete(s.watched, root)
	s.mu.Unlock()
	return errors.Join(err, w.Save())
}

// scan tells every turn in a folder what has changed. held, if not nil, gives the asks that still wait for the scan.
func (s *Service) scan(w *watched, held func() []string) error {
	ctx, cancel := context.WithTimeout(s.life, scanLimit)
	defer cancel()
	err := w.Scan(ctx, len(w.turns) > 0, func(steps []snapshot.Step) (err error) {
		found := scanResult{Steps: steps, Unwatched: w.unwatched}
		if held != nil {
			found.Before = held()
		}
		for t := range w.turns {
			err = errors.Join(err, t.add(w.Folder, found))
		}
		return errors.Join(err, s.tellAhead(w, steps))
	})
	w.unwatched = w.unwatched && err != nil
	return err
}

// look scans a turn's folders. A failure is left to the last scan, which reports it if it lasts.
func (s *Service) look(t *turn, held func() []string) {
	var cost time.Duration
	for _, root := range t.Roots {
		_ = s.inFolder(s.life, root, func(w *watched) error {
			if !w.turns[t] {
				return nil
			}
			defer func(began time.Time) { cost += time.Since(began) }(time.Now())
			return s.scan(w, held)
		})
	}
	t.cost.Store(int64(cost))
}

// join takes the snapshot that a turn starts from. One that outlasts waiting goes on, so that the next is quick.
func (s *Service) join(waiting context.Context, t *turn, root string) error {
	if err := s.refusal(root); err != nil {
		return err
	}
	return s.await(waiting, func() error {
		return s.inFolder(waiting, root, func(w *watched) error {
			err := s.scanFor(t.record.Session, w)
			if err = errors.Join(err, w.Save(), waiting.Err()); err == nil {
				w.turns[t] = true
			}
			return err
		})
	})
}

// scanFor is scan for a session that needs the snapshot. It remembers a folder that is too large.
func (s *Service) scanFor(id string, w *watched) error {
	err := s.refusal(w.Root)
	if err != nil {
		return err
	} else if err = s.snapshots.Use(w.Root, id); err == nil {
		err = s.scan(w, nil)
	}
	if errors.Is(err, snapshot.ErrTooLarge) {
		s.mu.Lock()
		s.refused[w.Root] = refusal{err, time.Now().Add(refusalTime)}
		s.mu.Unlock()
	}
	return err
}

func (s *Service) refusal(root string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := s.refused[root]; time.Now().Before(last.until) {
		return last.err
	}
	return nil
}

// await waits for work until ctx ends, and then lets it go on alone.
func (s *Service) await(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	s.spawn(func() { done <- work() })
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	case <-s.life.Done():
		return s.life.Err()
	}
}
