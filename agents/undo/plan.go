package undo

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"perch/agents"
	"perch/agents/snapshot"
	"perch/store"
)

// plan takes the paths of one change from how they are now to how they were before it.
type plan struct {
	// back holds the content on both sides. If the plan is carried out, it is the record of the undo.
	back  snapshot.Record
	roots map[string]*os.Root
	// steps are what a person may tick. Those with nothing in Apart are ticked to begin with.
	steps []snapshot.Change
	// folders are those that come or go with their files, as the change had them, by path.
	folders map[string]snapshot.Change
	lost    []agents.FileRemark
}

func (p *plan) close() {
	for _, root := range p.roots {
		_ = root.Close()
	}
}

// compare fills in the plan for a record.
func (p *plan) compare(source snapshot.Record, out outcome) error {
	p.roots, p.folders, p.lost = map[string]*os.Root{}, map[string]snapshot.Change{}, out.Lost
	for _, c := range out.Changes {
		p.folders[c.Path()] = c
	}
	for _, c := range items(out.Changes) {
		delete(p.folders, c.Path())
		if p.roots[c.Root] == nil {
			root, err := os.OpenRoot(c.Root)
			if err != nil {
				return agents.Problemf(agents.CodeBadFolder, "Nothing can be undone: %v.", err).
					WithRemedy("Put the folder back, then try again.")
			}
			p.roots[c.Root] = root
		}
		now, err := p.back.Capture(p.roots[c.Root], c.Name, source)
		if err == nil {
			err = p.back.Share(source, c.From)
		}
		if err != nil {
			return err
		}
		step := snapshot.Change{Root: c.Root, Name: c.Name, From: now, To: c.From, Apart: c.Apart}
		switch {
		case now == c.From:
			continue
		case !p.back.Has(c.From):
			p.lost = append(p.lost, agents.FileRemark{Path: c.Path(), Reason: "its snapshot is gone"})
			continue
		case now.LeftOut != "":
			step.Apart = apartLarge
		case now != c.To:
			step.Apart = cmp.Or(c.Apart, apartLater)
		}
		p.steps = append(p.steps, step)
	}
	for more := true; more; {
		_, blocked := p.moves(p.ticked())
		more = len(blocked) > 0
		for i, step := range p.steps {
			if blocked[step.Path()] != "" {
				p.steps[i].Apart = apartBlocked
			}
		}
	}
	return nil
}

func (p *plan) ticked() []snapshot.Change {
	return slices.DeleteFunc(slices.Clone(p.steps), func(c snapshot.Change) bool { return c.Apart != "" })
}

func (p *plan) unticked() []snapshot.Change {
	return slices.DeleteFunc(slices.Clone(p.steps), func(c snapshot.Change) bool { return c.Apart == "" })
}

// version has two halves, so that a file which is left alone may go on changing.
func (p *plan) version() (ticked, unticked string) {
	return store.Hash(fmt.Append(nil, p.ticked()))[:32], store.Hash(fmt.Append(nil, p.unticked()))[:32]
}

// shown is a path as JSON carries it.
func shown(path string) string { return string([]rune(path)) }

// choose applies a person's ticks, and returns the steps to take and those to leave.
func (p *plan) choose(include, exclude []string) (chosen []snapshot.Change, left []agents.FileRemark, err error) {
	ticks := map[string]bool{}
	for _, name := range include {
		ticks[name] = true
	}
	for _, name := range exclude {
		ticks[name] = false
	}
	unknown := maps.Clone(ticks)
	for _, step := range p.steps {
		tick, named := ticks[shown(step.Path())]
		delete(unknown, shown(step.Path()))
		if tick || !named && step.Apart == "" {
			chosen = append(chosen, step)
		} else {
			left = append(left, agents.FileRemark{Path: step.Path(), Reason: cmp.Or(step.Apart, apartUnticked)})
		}
	}
	if len(unknown) > 0 {
		return nil, nil, agents.Problemf(agents.CodeInvalid,
			"%s is not one of this change's files, so nothing was undone.",
			slices.Min(slices.Collect(maps.Keys(unknown)))).WithRemedy("Use the paths that the preview lists.")
	}
	return chosen, left, nil
}

// moves adds to steps the folders that come or go with them. blocked gives what stands in the way of any step.
func (p *plan) moves(steps []snapshot.Change) (moves []snapshot.Change, blocked map[string]string) {
	m := mover{plan: p, all: map[string]snapshot.Change{}, blocked: map[string]string{},
		entries: map[string][]os.DirEntry{}}
	for _, step := range steps {
		m.all[step.Path()] = step
	}
	for _, step := range steps {
		if step.From.Kind == snapshot.Dir && step.To.Kind != snapshot.Dir {
			if name := m.remains(step, step.Apart != ""); name != "" {
				m.blocked[step.Path()] = name
			}
		}
		if step.To.Kind != snapshot.Absent {
			m.makeParents(step)
		}
	}
	for _, step := range steps {
		for dir := path.Dir(step.Name); step.To.Kind == snapshot.Absent && dir != "."; dir = path.Dir(dir) {
			if !m.removeFolder(snapshot.Change{Root: step.Root, Name: dir}, step.Apart != "") {
				break
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.all)) {
		move := m.all[name]
		move.Apart = ""
		moves = append(moves, move)
	}
	return moves, m.blocked
}

type mover struct {
	*plan
	all     map[string]snapshot.Change
	blocked map[string]string
	entries map[string][]os.DirEntry // of each folder, those that are not yet known to go
}

func (m *mover) present(c snapshot.Change) snapshot.State {
	now, _ := m.back.Capture(m.roots[c.Root], c.Name, m.back)
	return now
}

func (m *mover) makeParents(step snapshot.Change) {
	for dir := path.Dir(step.Name); dir != "."; dir = path.Dir(dir) {
		parent := snapshot.Change{Root: step.Root, Name: dir}
		planned, isPlanned := m.all[parent.Path()]
		if !isPlanned {
			planned.To = m.present(parent)
		}
		switch was := m.folders[parent.Path()].From; {
		case planned.To.Kind == snapshot.Dir:
		case isPlanned || planned.To.Kind != snapshot.Absent:
			m.blocked[step.Path()] = parent.Path()
		case was.Kind == snapshot.Dir:
			parent.To = was
			m.all[parent.Path()] = parent
		default:
			parent.To = snapshot.State{Kind: snapshot.Dir, Mode: 0o700}
			m.all[parent.Path()] = parent
		}
	}
}

// removeFolder plans to remove a folder that the change made, if nothing stays in it. One that is set apart goes only
// with files that were too.
func (m *mover) removeFolder(dir snapshot.Change, evenApart bool) bool {
	if planned, isPlanned := m.all[dir.Path()]; isPlanned {
		return planned.To.Kind == snapshot.Absent
	}
	made := m.folders[dir.Path()]
	if made.To.Kind != snapshot.Dir || made.Apart != "" && !evenApart {
		return false
	}
	dir.From = m.present(dir)
	if dir.From.Kind != snapshot.Dir || m.remains(dir, evenApart) != "" {
		return false
	}
	m.all[dir.Path()] = dir
	return true
}

// remains names something that would stay in a folder.
func (m *mover) remains(dir snapshot.Change, evenApart bool) string {
	entries, listed := m.entries[dir.Path()]
	if !listed {
		var err error
		if entries, err = os.ReadDir(dir.Path()); err != nil {
			return dir.Path()
		}
	}
	defer func() { m.entries[dir.Path()] = entries }()
	for ; len(entries) > 0; entries = entries[1:] {
		inside := snapshot.Change{Root: dir.Root, Name: filepath.Join(dir.Name, entries[0].Name())}
		if !m.removeFolder(inside, evenApart) {
			return inside.Path()
		}
	}
	return ""
}
