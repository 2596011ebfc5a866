package worktree

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/session"
	"perch/store"
)

// Change is something that can be undone.
type Change struct {
	ID   int64 `json:"id"`
	Turn int64 `json:"turn,omitempty" doc:"The turn that made it. Absent when an undo did."`
}

// UndoPreview is exactly what an undo would do.
type UndoPreview struct {
	Root    string        `json:"root" doc:"The top of the checkout."`
	Diffs   []agents.Diff `json:"diffs" doc:"From the files as they are to the files as they would be."`
	Later   []string      `json:"later" doc:"Those of the files that have changed again since. The undo takes that back too."`
	Version string        `json:"version" doc:"Pass it to the undo, which is refused if it would do anything else."`
}

// Changes lists what can be undone in a session, the oldest first.
func (s *Service) Changes(ctx context.Context, id string) ([]Change, error) {
	changes := []Change{}
	if _, err := s.Sessions.Get(ctx, id); err != nil {
		return nil, err
	}
	err := s.Store.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var c Change
		err := rows.Scan(&c.ID, &c.Turn)
		changes = append(changes, c)
		return true, err
	}, `SELECT id, coalesce(turn, 0) FROM changes WHERE session = ? AND after != '' ORDER BY id`, id)
	return changes, err
}

// plan takes the files of one change from how they are now to how they were before it.
type plan struct {
	shadow
	session     string
	turn        int64
	now, target snapshot
	steps       []entry
	later       []string
}

func (p plan) version() string { return store.Hash(fmt.Append(nil, p.steps)) }

func (s *Service) withPlan(ctx context.Context, change int64, use func(plan) error) error {
	p := plan{later: []string{}}
	var root string
	var before, after snapshot
	gone := problem(agents.CodeNotFound, "Ask the agent to take it back.", "There is no snapshot of that change any more.")
	err := s.Store.QueryRow(ctx, `SELECT session, coalesce(turn, 0), root, before, after FROM changes
		WHERE id = ? AND after != '' AND session IN (SELECT id FROM sessions)`, change).Scan(&p.session, &p.turn, &root, &before, &after)
	if errors.Is(err, store.ErrNotFound) {
		return gone
	} else if err != nil {
		return err
	}
	sh, release, err := s.openShadow(ctx, root)
	if err != nil {
		return err
	}
	defer release()
	if p.shadow = sh; !sh.has(before) || !sh.has(after) {
		return gone
	}
	if err := s.atRest(ctx, root); err != nil {
		return err
	}
	if p.now, err = sh.take(); err != nil {
		return err
	}
	// A turn that has just ended must not be charged with the undo.
	open, err := store.Column[string](ctx, s.Store, `SELECT session FROM changes WHERE root = ? AND after = ''`, root)
	if err != nil {
		return err
	}
	for _, id := range open {
		warn(ctx, s.settle(sh, id, func() (snapshot, error) { return p.now, nil }))
	}
	left := map[string]object{}
	for _, e := range sh.between(before, after) {
		left[e.path] = e.to
	}
	p.steps = slices.DeleteFunc(sh.between(p.now, before), func(e entry) bool { return left[e.path] == object{} })
	var index strings.Builder
	for _, e := range p.steps {
		if e.from != left[e.path] {
			p.later = append(p.later, filepath.Join(root, e.path))
		}
		fmt.Fprintf(&index, "%s %s\t%s\x00", e.to.mode, e.to.id, e.path)
	}
	if err := checkRoom(root, p.steps); err != nil {
		return err
	}
	sh.withIndex(func() {
		sh.feed(index.String(), "update-index", "--add", "--replace", "-z", "--index-info")
		_, list := p.now.parts()
		p.target = snapshot(sh.run("write-tree") + " " + list)
	})
	if sh.err != nil {
		return sh.err
	}
	return use(p)
}

// PreviewUndo changes none of the person's files.
func (s *Service) PreviewUndo(ctx context.Context, change int64) (preview UndoPreview, err error) {
	err = s.withPlan(ctx, change, func(p plan) error {
		preview = UndoPreview{p.dir, p.diffs(p.now.tree(), p.target.tree(), p.steps), p.later, p.version()}
		return p.err
	})
	return preview, err
}

// Undo carries out a preview. The way back is stored before any file is touched.
func (s *Service) Undo(ctx context.Context, change int64, version string) (undo Change, err error) {
	ctx = context.WithoutCancel(ctx)
	err = s.withPlan(ctx, change, func(p plan) error {
		if len(p.steps) == 0 {
			return problem(CodeStale, "There is nothing to undo.", "The files are already as they were.")
		} else if version != p.version() {
			return problem(CodeStale, "Look at it again.", "The files have changed since the preview, so nothing was undone.")
		}
		err := s.Store.Write(ctx, func(tx *store.Tx) error {
			return tx.QueryRow(`INSERT INTO changes (session, root, before, after) VALUES (?, ?, ?, ?) RETURNING id`,
				p.session, p.dir, string(p.now), string(p.target)).Scan(&undo.ID)
		})
		if err != nil {
			return err
		}
		defer s.Changed("changes")
		if _, err := s.Sessions.Record(ctx, session.Caller{}, p.session, &agents.FilesRestored{Change: undo.ID, Turn: p.turn, Files: len(p.steps)}, nil); err != nil {
			return err
		}
		if err := p.write(p.steps); err != nil {
			return problem(CodeGitFailed, "Put that right and undo again, or undo the undo.", "The undo stopped part of the way: %v.", err)
		}
		return nil
	})
	return undo, err
}
