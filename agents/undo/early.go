package undo

import (
	"context"
	"errors"
	"maps"
	"slices"

	"perch/agents"
	"perch/agents/snapshot"
)

// Expect brings the snapshots of a session's folders up to date in the background, where a turn would otherwise wait
// for one or begin from an old one.
func (s *Service) Expect(id string, spec agents.Spec) {
	for _, root := range Roots(spec) {
		if !s.snapshots.Lacks(root) && !s.snapshots.Large(root) || s.refusal(root) != nil {
			continue
		}
		warn(s.life, s.snapshots.Use(root, id))
		if _, underWay := s.expected.LoadOrStore(root, true); underWay {
			continue
		}
		s.spawn(func() {
			defer s.expected.Delete(root)
			// A failure is left to the turn's own scan.
			_ = s.inFolder(s.life, root, func(w *watched) error { return s.scanFor(id, w) })
		})
	}
}

// Unexpect drops the snapshots that only a session which never came to be would have needed.
func (s *Service) Unexpect(id string) {
	for _, use := range s.snapshots.Uses() {
		if use.Session != id {
			continue
		}
		warn(s.life, s.inFolder(context.WithoutCancel(s.life), use.Root, func(w *watched) error {
			needed, err := s.snapshots.EndUse(use)
			if err == nil && !needed {
				err = w.Empty()
			}
			return err
		}))
	}
}

// tellAhead gives each turn that has begun before its snapshot the steps that it may have made itself.
func (s *Service) tellAhead(w *watched, steps []snapshot.Step) (err error) {
	s.mu.Lock()
	ahead := maps.Clone(s.ahead)
	s.mu.Unlock()
	for t, began := range ahead {
		since := slices.DeleteFunc(slices.Clone(steps), func(step snapshot.Step) bool { return step.At.Before(began) })
		if len(since) > 0 && !w.turns[t] && slices.Contains(t.Roots, w.Root) {
			err = errors.Join(err, t.add(w.Folder, scanResult{Steps: since, Ahead: true}))
		}
	}
	return err
}

// rewriting names the lock that an undo holds on a folder besides its own, which a scan may hold for long.
func rewriting(root string) string { return "rewrite " + root }

// folderLocks are those of an undo, in order.
func folderLocks(roots ...string) (names []string) {
	for _, root := range roots {
		names = append(names, root, rewriting(root))
	}
	return names
}

// awaitRewrites keeps a turn from beginning in the middle of an undo.
func (s *Service) awaitRewrites(ctx context.Context, roots []string) error {
	for _, root := range roots {
		release, err := s.locks.Take(ctx, rewriting(root))
		if err != nil {
			return err
		}
		release()
	}
	return nil
}
