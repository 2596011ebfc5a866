package undo

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/snapshot"
	"perch/store"
)

// Change is a turn that changed files, or an undo.
type Change struct {
	ID   int64 `json:"id"`
	Turn int64 `json:"turn,omitempty" doc:"The turn that made it. Absent when an undo did."`
}

// ApartDiff is a file that an undo leaves alone unless it is included.
type ApartDiff struct {
	agents.Diff
	Reason string `json:"reason"`
}

// UndoPreview is exactly what an undo would do.
type UndoPreview struct {
	Root    string              `json:"root" doc:"The session's folder."`
	Diffs   []agents.Diff       `json:"diffs" doc:"What it does by default, from the files as they are to how they would be."`
	Apart   []ApartDiff         `json:"apart,omitempty" doc:"What it would do to each of the other files, if included."`
	Later   []string            `json:"later" doc:"The turn's own files that are apart because they have changed since."`
	Lost    []agents.FileRemark `json:"lost,omitempty" doc:"What it cannot take back."`
	Version string              `json:"version" doc:"Pass it to the undo, which is refused if it would do anything else."`
}

// UndoRequest carries out a preview.
type UndoRequest struct {
	Version string   `json:"version" maxLength:"100" doc:"From the preview."`
	Include []string `json:"include,omitempty" doc:"Paths from apart, to undo as well."`
	Exclude []string `json:"exclude,omitempty" doc:"Paths from diffs, to leave alone."`
}

// UndoResult is what an undo did. Its id is that of a new change, whose undo reverses it.
type UndoResult struct {
	Change
	Files int                 `json:"files"`
	Apart []agents.FileRemark `json:"apart,omitempty" doc:"What was left alone."`
	Lost  []agents.FileRemark `json:"lost,omitempty" doc:"What could not be taken back."`
}

// Changes lists a session's changes, the oldest first. A turn that has just ended is among them.
func (s *Service) Changes(ctx context.Context, id string) ([]Change, error) {
	changes := []Change{}
	if _, err := s.Sessions.Get(ctx, id); err != nil {
		return nil, err
	}
	if err := s.Settle(ctx, id); err != nil {
		return nil, err
	}
	err := s.Store.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var c Change
		err := rows.Scan(&c.ID, &c.Turn)
		changes = append(changes, c)
		return true, err
	}, `SELECT id, coalesce(turn, 0) FROM changes WHERE session = ? AND (record != '' OR after != '') ORDER BY id`, id)
	return changes, err
}

// subject is the change that is to be undone.
type subject struct {
	Change
	state  agents.Session
	record snapshot.Record
	outcome
}

// withSubject holds the lock of a change's session.
func (s *Service) withSubject(ctx context.Context, change int64, use func(subject) error) error {
	gone := agents.Problemf(agents.CodeNotFound, "There is no snapshot of that change any more.").
		WithRemedy("Ask the agent to take it back.")
	of := subject{Change: Change{ID: change}}
	var id string
	err := s.Store.QueryRow(ctx, `SELECT session, coalesce(turn, 0) FROM changes WHERE id = ?`, change).Scan(&id,
		&of.Turn)
	if errors.Is(err, store.ErrNotFound) {
		return gone
	} else if err != nil {
		return err
	}
	if err := s.Settle(ctx, id); err != nil {
		return err
	}
	release, err := s.locks.Take(ctx, id)
	if err != nil {
		return err
	}
	defer release()
	if of.state, err = s.Sessions.Get(ctx, id); err != nil {
		return err
	}
	name, err := s.recordOf(ctx, change)
	if err != nil {
		return err
	}
	of.record = s.snapshots.Record(id, name)
	if name == "" || of.record.Load(outcomePart, &of.outcome) != nil {
		return gone
	}
	return use(of)
}

// withPlan removes the plan's record afterwards, unless use has kept it.
func (s *Service) withPlan(of subject, use func(*plan) (keep bool, err error)) error {
	back, err := s.snapshots.NewRecord(of.state.ID)
	if err != nil {
		return err
	}
	p, keep := &plan{back: back}, false
	defer p.close()
	if err = p.compare(of.record, of.outcome); err == nil {
		keep, err = use(p)
	}
	if !keep {
		warn(s.life, back.Remove())
	}
	return err
}

// Preview changes none of the person's files.
func (s *Service) Preview(ctx context.Context, change int64) (preview UndoPreview, err error) {
	err = s.withSubject(ctx, change, func(of subject) error {
		return s.withPlan(of, func(p *plan) (bool, error) {
			ticked, unticked := p.version()
			preview = UndoPreview{Root: of.state.Spec.Dir, Diffs: p.back.Diffs(p.ticked()), Later: []string{},
				Lost: firstRemarks(p.lost), Version: ticked + "-" + unticked}
			apart := p.unticked()
			for i, diff := range p.back.Diffs(apart) {
				preview.Apart = append(preview.Apart, ApartDiff{diff, apart[i].Apart})
				if apart[i].Apart == apartLater {
					preview.Later = append(preview.Later, diff.Path)
				}
			}
			return false, nil
		})
	})
	return preview, err
}

// Undo carries out a preview. The way back is stored before any file is touched.
func (s *Service) Undo(ctx context.Context, change int64, request UndoRequest) (result UndoResult, err error) {
	ctx = context.WithoutCancel(ctx)
	err = s.withSubject(ctx, change, func(of subject) error {
		if err := of.state.Sealed(); err != nil {
			return err
		}
		roots := map[string]bool{}
		for _, c := range of.Changes {
			roots[c.Root] = true
		}
		// No turn begins in these folders meanwhile.
		for _, name := range folderLocks(slices.Sorted(maps.Keys(roots))...) {
			release, err := s.locks.Take(ctx, name)
			if err != nil {
				return err
			}
			defer release()
		}
		return s.withPlan(of, func(p *plan) (bool, error) {
			var err error
			result, err = s.carryOut(ctx, of, p, request)
			return result.ID != 0, err
		})
	})
	return result, err
}

func (s *Service) carryOut(ctx context.Context, of subject, p *plan, request UndoRequest) (UndoResult, error) {
	ticked, unticked := p.version()
	first, second, _ := strings.Cut(request.Version, "-")
	if first != ticked || len(request.Include) > 0 && second != unticked {
		return UndoResult{}, agents.Problemf(CodeStale,
			"The files have changed since the preview, so nothing was undone.").WithRemedy("Look at it again.")
	}
	chosen, left, err := p.choose(request.Include, request.Exclude)
	if err != nil {
		return UndoResult{}, err
	}
	if len(chosen) == 0 {
		return UndoResult{}, nothingToDo(of.Turn, left, p.lost)
	}
	moves, blocked := p.moves(chosen)
	for _, step := range chosen {
		if name := blocked[step.Path()]; name != "" {
			return UndoResult{}, agents.Problemf(CodeConflict, "%s is in the way of undoing %s.", name, step.Path()).
				WithRemedy("Move it away, or leave that file out.")
		}
	}
	if err := s.atRest(ctx, chosen); err != nil {
		return UndoResult{}, err
	}
	result := UndoResult{Files: len(chosen), Apart: firstRemarks(left), Lost: firstRemarks(p.lost)}
	if result.ID, err = s.keepWayBack(ctx, p.back, moves); err != nil {
		return UndoResult{}, err
	}
	defer s.Changed("changes")
	event := &agents.FilesRestored{Change: result.ID, Turn: of.Turn, Files: result.Files, Apart: result.Apart,
		Lost: result.Lost}
	for _, step := range chosen[:min(len(chosen), listedFiles)] {
		event.Paths = append(event.Paths, step.Path())
	}
	if _, err := s.Sessions.Tell(ctx, agents.Caller{}, of.state.ID,
		note(of.Turn, chosen, left, p.lost), event); err != nil {
		return result, err
	}
	for dir, root := range p.roots {
		inside := slices.DeleteFunc(slices.Clone(moves), func(c snapshot.Change) bool { return c.Root != dir })
		if err := p.back.Apply(root, inside); err != nil {
			return result, s.stoppedShort(ctx, of.state.ID, err)
		}
	}
	return result, nil
}

func (s *Service) keepWayBack(
	ctx context.Context, back snapshot.Record, moves []snapshot.Change,
) (id int64, err error) {
	out := sortOut(back, moves)
	if err := errors.Join(back.Save(outcomePart, out), back.Trim(outcomePart, moves), back.Sync()); err != nil {
		return 0, err
	}
	err = s.Store.Write(ctx, func(tx *store.Tx) error {
		return tx.QueryRow(`INSERT INTO changes (session, root, before, record) VALUES (?, ?, '', ?) RETURNING id`,
			back.Session, moves[0].Root, back.Name).Scan(&id)
	})
	return id, err
}

func (s *Service) stoppedShort(ctx context.Context, id string, cause error) error {
	failure := agents.Problemf(CodeFailed, "The undo stopped part of the way: %v.", cause).
		WithRemedy("Put that right and undo again, or reverse the undo.")
	_, err := s.Sessions.Tell(ctx, agents.Caller{}, id, "Note from perch: "+failure.Detail,
		&agents.Notice{Level: agents.LevelError, Problem: *failure})
	warn(ctx, err)
	return failure
}

func nothingToDo(turn int64, left, lost []agents.FileRemark) error {
	what := "This undo"
	if turn != 0 {
		what = fmt.Sprint("Turn ", turn)
	}
	switch {
	case len(lost) > 0:
		return agents.Problemf(CodeCannot, "%s cannot be undone. %s: %s.", what, lost[0].Path, lost[0].Reason).
			WithRemedy("Only a backup of your own can bring that back.")
	case len(left) > 0:
		return agents.Problemf(CodeCannot, "%s has no file that is ticked. %s: %s.", what, left[0].Path,
			left[0].Reason).WithRemedy("Tick a file to undo it all the same.")
	}
	return agents.Problemf(CodeStale, "The files are already as they were.").WithRemedy("There is nothing to undo.")
}

// atRest refuses while an agent is at work in a folder that holds one of the files.
func (s *Service) atRest(ctx context.Context, steps []snapshot.Change) error {
	sessions, err := s.Sessions.Prominent(ctx)
	for _, other := range sessions {
		if !other.Running() && other.Status != agents.StatusWorking {
			continue
		}
		roots := Roots(other.Spec)
		if slices.ContainsFunc(steps, func(c snapshot.Change) bool { return inAny(c.Path(), roots) }) {
			return agents.Problemf(agents.CodeBusy, "The session %q is at work in %s.", other.Title, other.Spec.Dir).
				WithRemedy("Wait for its turn to end, or stop it.")
		}
	}
	return err
}
