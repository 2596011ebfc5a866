package undo

import (
	"slices"
	"strings"

	"perch/agents/snapshot"
	"perch/agents/undo/activity"
)

// Why a change is set apart.
const (
	apartBetween   = "changed while none of this turn's calls ran"
	apartUnwatched = "changed while perch was not running"
	apartAhead     = "changed while the snapshot was being taken"
	apartOther     = "changed by another session"
	apartShared    = "changed while another session was at work too"
	apartLingering = "changed while a command ran in the background"
	apartYours     = "changed while a command of yours ran"
	apartBoth      = "changed while a command of yours ran too"
	apartSaved     = "saved by you in Files"
	apartMixed     = "changed by this turn and by something else"
	apartMoved     = "moved or unpacked here, so this may be its only copy"
	apartLater     = "changed again since"
	apartLarge     = "too large to keep, so undoing it cannot be reversed"
	apartBlocked   = "something else is in its way"
	apartUnticked  = "not ticked"
)

// attributor decides whose work a change is.
type attributor struct {
	own    activity.Activity
	others []activity.Activity
	yours  []activity.Span // when the person's own commands ran in these folders
	saved  map[string]bool // what the person wrote from Files
	record snapshot.Record
}

// apart is empty for a step that is the turn's own, and otherwise says why not.
func (j attributor) apart(step snapshot.Step, in scanResult) string {
	// A file that the older snapshot lacks may be the person's, which a call has written over whole.
	if (in.Unwatched || in.Ahead && step.From.Kind != snapshot.Absent) && j.isExactlyAnEdit(step.Change) {
		return ""
	} else if in.Unwatched {
		return apartUnwatched
	} else if in.Ahead {
		return apartAhead
	}
	var otherEdit, otherCommand bool
	for _, other := range j.others {
		edit, command, lingering := other.Claims(step, in.Before)
		otherEdit, otherCommand = otherEdit || edit, otherCommand || command || lingering
	}
	yours := slices.ContainsFunc(j.yours, func(ran activity.Span) bool { return ran.Holds(step.At) })
	switch edit, command, lingering := j.own.Claims(step, in.Before); {
	case j.saved[step.Path()] && (!edit || !j.isExactlyAnEdit(step.Change)):
		return apartSaved
	case edit && !otherEdit, command && !otherEdit && !otherCommand && !yours:
		return ""
	case yours && !otherEdit && (command || lingering):
		return apartBoth
	case yours && !otherEdit:
		return apartYours
	case edit, command && !otherEdit:
		return apartShared
	case otherEdit || otherCommand:
		return apartOther
	case lingering:
		return apartLingering
	}
	return apartBetween
}

// isExactlyAnEdit reports whether a change adds and removes just the lines that one of the turn's edits did.
func (j attributor) isExactlyAnEdit(change snapshot.Change) bool {
	for _, c := range j.own.Calls {
		if c.Refused || len(c.Paths) != 1 || c.Paths[0] != change.Path() {
			continue
		}
		found := changedLines(j.record.Diffs([]snapshot.Change{change})[0].Patch.Text)
		for _, diff := range c.Diffs {
			if len(found) > 0 && slices.Equal(found, changedLines(diff.Patch.Text)) {
				return true
			}
		}
	}
	return false
}

func changedLines(patch string) []string {
	lines := slices.DeleteFunc(strings.Split(patch, "\n"), func(line string) bool {
		return !strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "-")
	})
	slices.Sort(lines)
	return lines
}

// history is what became of one path in a turn.
type history struct {
	whole snapshot.Change  // from its first state to its last
	own   *snapshot.Change // from before the turn's first change of it to after its last
	moved bool
}

// changes folds scanResults into one change for each path, in the order of the paths.
func (j attributor) changes(scanResults []scanResult) (changes []snapshot.Change) {
	histories := map[string]*history{}
	for _, in := range scanResults {
		for _, step := range in.Steps {
			h := histories[step.Path()]
			if h == nil {
				h = &history{whole: step.Change}
				histories[step.Path()] = h
			} else {
				// After a crash, a scan starts from an older snapshot than the journal ends with.
				step.From = h.whole.To
			}
			if step.From != step.To {
				h.add(step, j.apart(step, in))
			}
		}
	}
	comesBack := map[string]bool{}
	for _, h := range histories {
		if h.own != nil && h.own.Apart == "" {
			comesBack[h.own.From.Hash] = true
		}
	}
	for _, h := range histories {
		switch {
		case h.own != nil && h.own.From != h.own.To:
			if h.moved && h.own.Apart == "" && h.own.To.HasContent() && !comesBack[h.own.To.Hash] {
				h.own.Apart = apartMoved
			}
			changes = append(changes, *h.own)
		case h.whole.From != h.whole.To:
			changes = append(changes, h.whole)
		}
	}
	slices.SortFunc(changes, func(a, b snapshot.Change) int { return strings.Compare(a.Path(), b.Path()) })
	return changes
}

func (h *history) add(step snapshot.Step, apart string) {
	h.whole.To = step.To
	switch {
	case apart != "":
		h.whole.Apart = apart
		return
	case h.own == nil:
		h.own = &step.Change
	case h.own.To != step.From:
		h.own.Apart = apartMixed
	}
	h.own.To, h.moved = step.To, h.moved || step.Moved
}
