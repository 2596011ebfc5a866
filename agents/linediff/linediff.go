// Package linediff compares texts line by line, in time that stays near linear however much differs.
package linediff

import (
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

const (
	// exactLines is the size up to which the library's search is exact. Beyond it, that search gives up early.
	exactLines = 100
	maxDepth   = 4
)

// Edit replaces a[A0:A1] with b[B0:B1].
type Edit struct{ A0, A1, B0, B1 int }

// Split keeps each line's end.
func Split(text string) []string { return slices.Collect(strings.Lines(text)) }

// Edits turns a into b. They are in order, with an unchanged line between any two.
func Edits(a, b []string) []Edit {
	d := differ{a: a, b: b}
	d.compare(Edit{0, len(a), 0, len(b)}, maxDepth)
	return d.edits
}

// Back is where a line of b was in a, unless an edit wrote it. Lines count from 0.
func Back(edits []Edit, line int) (before int, kept bool) {
	before = line
	for _, e := range edits {
		if line < e.B0 {
			break
		} else if line < e.B1 {
			return 0, false
		}
		before = line - e.B1 + e.A1
	}
	return before, true
}

type differ struct {
	a, b  []string
	edits []Edit
}

// compare cuts a large part at the lines that occur once on each side, and leaves the pieces to the library.
func (d *differ) compare(part Edit, depth int) {
	for part.A0 < part.A1 && part.B0 < part.B1 && d.a[part.A0] == d.b[part.B0] {
		part.A0, part.B0 = part.A0+1, part.B0+1
	}
	for part.A0 < part.A1 && part.B0 < part.B1 && d.a[part.A1-1] == d.b[part.B1-1] {
		part.A1, part.B1 = part.A1-1, part.B1-1
	}
	a, b := d.a[part.A0:part.A1], d.b[part.B0:part.B1]
	if len(a) == 0 || len(b) == 0 {
		d.add(part)
		return
	}
	var cuts []match
	if depth > 0 && len(a)+len(b) > exactLines {
		cuts = rising(unique(a, b))
	}
	if len(cuts) == 0 {
		for _, e := range lcs.DiffLines(a, b) {
			d.add(Edit{part.A0 + e.Start, part.A0 + e.End, part.B0 + e.ReplStart, part.B0 + e.ReplEnd})
		}
		return
	}
	rest := part
	for _, cut := range cuts {
		d.compare(Edit{rest.A0, part.A0 + cut.a, rest.B0, part.B0 + cut.b}, depth-1)
		rest.A0, rest.B0 = part.A0+cut.a+1, part.B0+cut.b+1
	}
	d.compare(rest, depth-1)
}

func (d *differ) add(e Edit) {
	switch last := len(d.edits) - 1; {
	case e.A0 == e.A1 && e.B0 == e.B1:
	case last >= 0 && d.edits[last].A1 == e.A0:
		d.edits[last].A1, d.edits[last].B1 = e.A1, e.B1
	default:
		d.edits = append(d.edits, e)
	}
}

type match struct{ a, b int }

// unique pairs the lines that each side has exactly once, in the order of a.
func unique(a, b []string) (matches []match) {
	type count struct{ inA, inB, at int }
	counts := make(map[string]count, len(a))
	for _, line := range a {
		counts[line] = count{inA: counts[line].inA + 1}
	}
	for i, line := range b {
		if c, shared := counts[line]; shared {
			counts[line] = count{c.inA, c.inB + 1, i}
		}
	}
	for i, line := range a {
		if c := counts[line]; c.inA == 1 && c.inB == 1 {
			matches = append(matches, match{i, c.at})
		}
	}
	return matches
}

// rising is the longest run of matches that is in order on both sides.
func rising(matches []match) []match {
	var tails []int // for each length, the match that ends the best run so far
	previous := make([]int, len(matches))
	for i, m := range matches {
		length := sort.Search(len(tails), func(n int) bool { return matches[tails[n]].b > m.b })
		if length > 0 {
			previous[i] = tails[length-1]
		}
		if length == len(tails) {
			tails = append(tails, i)
		}
		tails[length] = i
	}
	run := make([]match, len(tails))
	for n := len(tails) - 1; n >= 0; n-- {
		run[n] = matches[tails[n]]
		if n > 0 {
			tails[n-1] = previous[tails[n]]
		}
	}
	return run
}
