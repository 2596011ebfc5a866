package comments

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/linediff"
	"perch/store"
)

// Settings of a session.
const (
	recordsKey = "review:comments"
	marksKey   = "review:lines:" // and a version
)

// review is one session's comments, for the time of one request.
type review struct {
	store   *store.Store
	data    string // perch's data folder
	session agents.Session
	records []record

	stored      map[string]bool // the versions whose marks are stored
	files       map[string]file // by path
	comparisons map[[2]string]comparison
}

type comparison struct {
	before []string
	edits  []linediff.Edit
}

// with runs use on a session's comments, one caller at a time.
func (s *Service) with(ctx context.Context, id string, use func(*review) error) (list CommentList, err error) {
	// A session that does not exist gets no lock.
	if _, err := s.Sessions.Get(ctx, id); err != nil {
		return list, err
	}
	release, err := s.locks.Take(ctx, id)
	if err != nil {
		return list, err
	}
	defer release()
	r := &review{store: s.Store, data: s.Dir, files: map[string]file{}, comparisons: map[[2]string]comparison{}}
	if r.session, err = s.Sessions.Get(ctx, id); err != nil {
		return list, err
	}
	if _, err := s.Store.Setting(ctx, id, recordsKey, &r.records); err != nil {
		return list, err
	}
	r.stored = r.versions()
	if err := r.settle(ctx); err != nil {
		return list, err
	}
	if use != nil {
		if err := use(r); err != nil {
			return list, err
		}
		defer s.Changed()
		if err := r.save(context.WithoutCancel(ctx)); err != nil {
			return list, err
		}
	}
	return r.list(ctx)
}

// settle finds out whether a sending that was begun has queued its prompt.
func (r *review) settle(ctx context.Context) error {
	settled := false
	for i, c := range r.records {
		if c.Sending == "" {
			continue
		}
		var reply struct{ Prompt agents.Prompt }
		command, err := r.store.Command(ctx, c.Sending)
		if err == nil {
			err = json.Unmarshal(command.Reply, &reply)
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		r.records[i].Sending, r.records[i].Prompt, settled = "", reply.Prompt.ID, true
	}
	if !settled {
		return nil
	}
	return r.save(ctx)
}

func (r *review) versions() map[string]bool {
	versions := map[string]bool{}
	for _, c := range r.records {
		versions[c.Version] = true
	}
	return versions
}

// save stores the comments, and the marks of just the versions that they need.
func (r *review) save(ctx context.Context) error {
	id, needed := r.session.ID, r.versions()
	err := r.store.Write(ctx, func(tx *store.Tx) error {
		seq, err := tx.SessionSeq(id)
		if err != nil || seq == 0 {
			return cmp.Or(err, agents.NoSession())
		}
		for _, f := range r.files {
			if f.version != "" && needed[f.version] && !r.stored[f.version] {
				err = errors.Join(err, tx.SetSetting(id, marksKey+f.version, strings.Join(f.marks, "")))
			}
		}
		for version := range r.stored {
			if !needed[version] {
				err = errors.Join(err, tx.DeleteSetting(id, marksKey+version))
			}
		}
		return errors.Join(err, tx.SetSetting(id, recordsKey, r.records))
	})
	if store.IsFull(err) {
		return agents.DiskFull()
	}
	r.stored = needed
	return err
}

func (r *review) file(path string) file {
	if _, known := r.files[path]; !known {
		r.files[path] = read(r.session.Spec, r.data, path)
	}
	return r.files[path]
}

// locate gives where a comment's anchor is now, and what has become of it.
func (r *review) locate(ctx context.Context, c record) (now span, fate string) {
	f := r.file(c.Path)
	switch {
	case f.err != nil:
		return c.span, Unknown
	case f.version == c.Version:
		return c.span, Same
	case f.version == "":
		return span{}, Gone
	}
	pair := [2]string{c.Version, f.version}
	compared, known := r.comparisons[pair]
	if !known {
		var marks string
		found, err := r.store.Setting(ctx, r.session.ID, marksKey+c.Version, &marks)
		if err != nil || !found && c.Version != "" {
			return c.span, Unknown
		}
		compared.before = splitMarks(marks)
		compared.edits = linediff.Edits(compared.before, f.marks)
		r.comparisons[pair] = compared
	}
	now, changed := follow(c.span, compared.before, f.marks, compared.edits)
	if changed {
		return now, Changed
	}
	return now, Same
}

func (r *review) describe(ctx context.Context, c record) LineComment {
	now, fate := r.locate(ctx, c)
	f, state := r.file(c.Path), Draft
	if c.Prompt != "" {
		state = Sent
	} else if c.Outdated && fate == Same {
		fate = Changed
	}
	// An empty range is shown at the line that follows it, or at the last.
	line := now.From + 1
	if f.err == nil {
		line = max(1, min(line, len(f.lines)))
	}
	described := LineComment{
		ID: c.ID, Path: c.Path, Text: c.Text, Quote: c.Quote, OldLine: c.OldLine, Created: c.Created,
		State: state, Prompt: c.Prompt, Line: line, EndLine: max(line, now.To), Lines: fate,
		FileChanged: f.err == nil && f.version != c.Version,
	}
	if fate == Changed {
		described.Now = shortened(f.lines[now.From:now.To])
	}
	return described
}

func byPlace(a, b LineComment) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line) }

func (r *review) list(ctx context.Context) (CommentList, error) {
	comments := make([]LineComment, len(r.records))
	for i, c := range r.records {
		comments[i] = r.describe(ctx, c)
	}
	slices.SortStableFunc(comments, byPlace)
	if !slices.ContainsFunc(comments, func(c LineComment) bool { return c.State == Sent }) {
		return CommentList{comments}, nil
	}
	states := map[string]string{}
	for _, prompt := range r.session.Queue {
		states[prompt.ID] = Queued
	}
	query := store.EventQuery{Session: r.session.ID, Kinds: store.Kinds(&agents.PromptsRemoved{})}
	err := r.store.EachEvent(ctx, query, func(e store.Event) bool {
		var removed agents.PromptsRemoved
		_ = json.Unmarshal(e.Data, &removed)
		for _, id := range removed.IDs {
			states[id] = Withdrawn
		}
		return true
	})
	for i, c := range comments {
		comments[i].State = cmp.Or(states[c.Prompt], c.State)
	}
	return CommentList{comments}, err
}
