package undo

import (
	"cmp"
	"context"
	"io/fs"
	"path"

	"perch/agents"
	"perch/agents/snapshot"
)

// Rewrite is a change that a person makes to files in one of a session's folders.
type Rewrite struct {
	Root  string
	Files []NewContent
	// Note tells the agent, and Event the chat. Event is given the change whose undo reverses the rewrite.
	Note  string
	Event func(change int64) agents.Payload
}

// NewContent is what is to become of one path, if it still is as it was. An absent Kind removes it.
type NewContent struct {
	Name    string
	Was     snapshot.State
	Kind    snapshot.Kind
	Mode    fs.FileMode
	Content []byte
}

// Rewrite does all of it or nothing, under the conditions of an undo. It returns a change whose undo reverses it.
func (s *Service) Rewrite(ctx context.Context, id string, r Rewrite) (change int64, err error) {
	ctx = context.WithoutCancel(ctx)
	if err := s.Settle(ctx, id); err != nil {
		return 0, err
	}
	for _, name := range append([]string{id}, folderLocks(r.Root)...) {
		release, err := s.locks.Take(ctx, name)
		if err != nil {
			return 0, err
		}
		defer release()
	}
	// It is carried out as the undo of a change that led from the new content to the present one.
	var of subject
	of.state, err = s.Sessions.Get(ctx, id)
	if err = cmp.Or(err, of.state.Sealed()); err != nil {
		return 0, err
	}
	if of.record, err = s.snapshots.NewRecord(id); err != nil {
		return 0, err
	}
	defer func() { warn(ctx, of.record.Remove()) }()
	for _, file := range r.Files {
		wanted := snapshot.State{Kind: file.Kind, Mode: file.Mode}
		if wanted.HasContent() {
			if wanted.Hash, err = of.record.Put(file.Content); err != nil {
				return 0, err
			}
		}
		of.Changes = append(of.Changes, snapshot.Change{Root: r.Root, Name: file.Name, From: wanted, To: file.Was})
	}
	err = s.withPlan(of, func(p *plan) (keep bool, err error) {
		change, err = s.rewrite(ctx, id, p, r)
		return change != 0, err
	})
	return change, err
}

func (s *Service) rewrite(ctx context.Context, id string, p *plan, r Rewrite) (int64, error) {
	if left := p.unticked(); len(left) > 0 {
		return 0, agents.Problemf(CodeStale, "Nothing was changed. %s: %s.", left[0].Path(), left[0].Apart).
			WithRemedy("Look at it again.")
	} else if len(p.steps) == 0 {
		return 0, nothingToDo(0, nil, nil)
	}
	if err := s.atRest(ctx, p.steps); err != nil {
		return 0, err
	}
	for _, step := range p.steps {
		for dir := path.Dir(step.Name); dir != "."; dir = path.Dir(dir) {
			parent := snapshot.Change{Root: r.Root, Name: dir, From: snapshot.State{Kind: snapshot.Dir, Mode: 0o755}}
			p.folders[parent.Path()] = parent
		}
	}
	moves, _ := p.moves(p.steps)
	change, err := s.keepWayBack(ctx, p.back, moves)
	if err != nil {
		return 0, err
	}
	defer s.Changed("changes")
	if _, err := s.Sessions.Tell(ctx, agents.Caller{}, id, r.Note, r.Event(change)); err != nil {
		return change, err
	}
	if err := p.back.Apply(p.roots[r.Root], moves); err != nil {
		return change, s.stoppedShort(ctx, id, err)
	}
	return change, nil
}
