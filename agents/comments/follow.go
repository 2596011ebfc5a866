package comments

import (
	"slices"

	"perch/agents/linediff"
)

// follow finds a range of one version in another, and reports whether it has changed. A changed range grows to hold
// all that replaced it. An empty one is changed by an edit that touches it.
func follow(s span, before, after []string, edits []linediff.Edit) (now span, changed bool) {
	now = s
	for _, e := range edits {
		grown := e.B1 - e.B0 - (e.A1 - e.A0)
		overlaps := e.A0 < s.To && e.A1 > s.From || s.From == s.To && e.A0 <= s.From && s.From <= e.A1
		switch {
		case overlaps:
			changed = true
			if e.A0 <= s.From {
				now.From = e.B0
			}
			now.To = e.B1 + max(0, s.To-e.A1)
		case e.A1 <= s.From:
			now = span{now.From + grown, now.To + grown}
		}
	}
	// A diff shows lines that were moved as removed.
	if lines := before[s.From:s.To]; changed && len(occurrences(before, lines)) == 1 {
		if found := occurrences(after, lines); len(found) == 1 {
			return span{found[0], found[0] + len(lines)}, false
		}
	}
	return now, changed
}

// occurrences lists where a run of lines begins.
func occurrences(all, run []string) (starts []int) {
	for i := 0; len(run) > 0 && i+len(run) <= len(all); i++ {
		if slices.Equal(all[i:i+len(run)], run) {
			starts = append(starts, i)
		}
	}
	return starts
}

// nearest finds the lines that someone has read, in a file that may have changed since.
func nearest(all, run []string, from int) (s span, found bool) {
	starts := occurrences(all, run)
	if len(starts) == 0 {
		return span{min(from, len(all)), min(from+len(run), len(all))}, false
	}
	distance := func(start int) int { return max(start-from, from-start) }
	start := slices.MinFunc(starts, func(a, b int) int { return distance(a) - distance(b) })
	return span{start, start + len(run)}, true
}
