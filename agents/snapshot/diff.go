package snapshot

import (
	"bytes"
	"fmt"
	"strings"

	"perch/agents"
	"perch/agents/patch"
)

const (
	maxCompared = 1 << 20
	maxPatch    = 256 << 10
	maxPatches  = 2 << 20
	tooLong     = "\\ The rest is too long to show\n"
)

// Diffs describes changes whose content the record has. Every one is listed, but patches are bounded.
func (r Record) Diffs(changes []Change) []agents.Diff {
	diffs, room := make([]agents.Diff, len(changes)), maxPatches
	for i, c := range changes {
		diff := agents.Diff{Patch: agents.Text{Text: tooLong}}
		if room > 0 {
			diff = r.compare(c)
		}
		if text, most := diff.Patch.Text, min(room, maxPatch); room > 0 && len(text) > most {
			diff.Patch.Text = text[:strings.LastIndexByte(text[:most], '\n')+1] + tooLong
		}
		room -= len(diff.Patch.Text)
		diff.Path, diff.Change = c.Path(), c.verb()
		diffs[i] = diff
	}
	return diffs
}

func (c Change) verb() string {
	switch from, to := c.From.Kind, c.To.Kind; {
	case from == Absent || from == Dir && to != Dir && to != Absent:
		return "add"
	case to == Absent || to == Dir && from != Dir:
		return "delete"
	}
	return "modify"
}

func (r Record) compare(c Change) (diff agents.Diff) {
	before, beforeIsText := r.text(c.From)
	after, afterIsText := r.text(c.To)
	switch {
	case c.From.Kind != File && c.From.Kind != Link && c.To.Kind != File && c.To.Kind != Link:
		diff.Patch.Text = "\\ A folder\n"
	case c.From.Hash == c.To.Hash:
	case beforeIsText && afterIsText:
		diff = patch.Between("", before, after)
	default:
		diff.Patch.Text = "\\ Binary, or over 1 MiB\n"
	}
	if c.From.Kind == c.To.Kind && c.From.Mode != c.To.Mode {
		diff.Patch.Text = fmt.Sprintf("\\ Mode %o becomes %o\n", c.From.Mode.Perm(), c.To.Mode.Perm()) + diff.Patch.Text
	}
	return diff
}

func (r Record) text(s State) (string, bool) {
	if size, has := r.Size(s); !has || size > maxCompared {
		return "", false
	}
	content, err := r.Content(s)
	return string(content), err == nil && !bytes.Contains(content, []byte{0})
}
