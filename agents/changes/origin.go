package changes

import (
	"context"
	"slices"

	"perch/agents"
	"perch/agents/linediff"
	"perch/agents/snapshot"
	"perch/agents/undo"
	"perch/store"
)

// origin follows a line through the turns that changed its file: back in time to the one that wrote it, or for a
// removed line forward to the one that removed it.
func (s *Service) origin(ctx context.Context, in *OriginRequest) (LineOrigin, error) {
	c, p, err := s.one(ctx, in.InFile, in.Version)
	if err != nil {
		return LineOrigin{}, err
	}
	t := trail{comparison: c, root: p.root, name: p.name, line: in.Line - 1, forward: in.Side == "old"}
	turns := slices.DeleteFunc(slices.Clone(c.history), func(change undo.Recorded) bool {
		return change.Turn == 0 || c.Scope == Turn && change.Turn != c.Turn && t.forward == (change.Turn < c.Turn)
	})
	if t.forward {
		t.lines = linediff.Split(string(p.old.content))
		if p.renamed != nil {
			t.name = p.renamed.name
		}
	} else {
		t.lines = linediff.Split(string(p.new.content))
		slices.Reverse(turns)
	}
	if t.line >= len(t.lines) {
		return LineOrigin{}, agents.Problemf(agents.CodeInvalid, "%s has no line %d on that side.", p.label, in.Line)
	}
	for _, turn := range turns {
		if ctx.Err() != nil {
			return LineOrigin{}, ctx.Err()
		}
		if ends, own := t.cross(turn); ends && own {
			first, err := s.Store.FirstEvent(ctx, store.EventQuery{Session: in.ID, FromTurn: turn.Turn, NoData: true})
			return LineOrigin{turn.Turn, first.Seq}, err
		} else if ends {
			break
		}
	}
	return LineOrigin{}, nil
}

// trail is a line in one version of a file.
type trail struct {
	*comparison
	root, name string
	lines      []string
	line       int
	forward    bool
}

// cross takes the line to the far side of a turn. It ends there if only the near side has it. A turn that has it on
// neither side, such as one that was undone, is passed over.
func (t *trail) cross(turn undo.Recorded) (ends, own bool) {
	at := slices.IndexFunc(turn.Files, func(file snapshot.Change) bool {
		return file.Root == t.root && file.Name == t.name
	})
	if at < 0 {
		return false, false
	}
	t.room = maxBytes
	p := t.pairIn(turn, turn.Files[at])
	near, far, farName := p.new, p.old, p.name
	if t.forward {
		near, far = far, near
	} else if p.renamed != nil {
		farName = p.renamed.name
	}
	nearLines, farLines := linediff.Split(string(near.content)), linediff.Split(string(far.content))
	line, reached := linediff.Back(linediff.Edits(nearLines, t.lines), t.line)
	if !reached || far.LeftOut != "" {
		return false, false
	}
	line, kept := linediff.Back(linediff.Edits(farLines, nearLines), line)
	if !kept {
		return true, turn.Files[at].Apart == ""
	}
	t.name, t.lines, t.line = farName, farLines, line
	return false, false
}

// pairIn reads one file of a turn, with its other half if the turn renamed it.
func (t *trail) pairIn(turn undo.Recorded, file snapshot.Change) *pair {
	read := func(f snapshot.Change) *pair {
		return &pair{
			root: f.Root, name: f.Name, old: t.recorded(turn.Record, f.From), new: t.recorded(turn.Record, f.To),
		}
	}
	own := read(file)
	pairs := []*pair{own}
	for _, other := range turn.Files {
		comes, goes := other.From.Kind == snapshot.Absent, other.To.Kind == snapshot.Absent
		if own.old.absent() && goes || own.new.absent() && comes {
			pairs = append(pairs, read(other))
		}
	}
	for _, p := range withRenames(pairs) {
		if p.renamed == own {
			return p
		}
	}
	return own
}
