package comments

import (
	"strings"
	"testing"

	"perch/agents/linediff"
)

func TestARangeFollowsItsLines(t *testing.T) {
	// Each letter is a line, and brackets mark the range.
	for _, c := range []struct {
		name, before, after string
		changed             bool
	}{
		{"lines added above", "ab[cd]e", "xyab[cd]e", false},
		{"lines removed above", "ab[cd]e", "b[cd]e", false},
		{"lines added at both edges", "ab[cd]e", "abx[cd]ye", false},
		{"a neighbour replaced", "ab[cd]e", "ax[cd]y", false},
		{"one of them replaced", "ab[cd]e", "ab[cxy]e", true},
		{"a line added inside", "ab[cd]e", "zab[cxd]e", true},
		{"two edits inside", "a[bcdef]g", "za[bxxdf]g", true},
		{"replaced with their neighbours", "ab[cd]ef", "a[xy]f", true},
		{"deleted", "ab[cd]e", "ab[]e", true},
		{"moved", "[ab]cdefg", "cdefg[ab]", false},
		{"the second of two equal lines", "a}b[}]c", "xa}b[}]c", false},
		{"changed while its twin stays", "a}b[}]c", "a}b[x]c", true},
		{"removed lines, left so", "ab[]cd", "xab[]cd", false},
		{"removed lines, put back", "ab[]cd", "ab[xy]cd", true},
		{"a removed file, put back", "[]", "[ab]", true},
	} {
		parse := func(text string) ([]string, span) {
			lines := strings.Split(strings.NewReplacer("[", "", "]", "").Replace(text), "")
			return lines, span{strings.Index(text, "["), strings.Index(text, "]") - 1}
		}
		before, from := parse(c.before)
		after, want := parse(c.after)
		if got, changed := follow(from, before, after, linediff.Edits(before, after)); got != want ||
			changed != c.changed {
			t.Errorf("%s: got %v, changed %v; want %v, changed %v", c.name, got, changed, want, c.changed)
		}
	}
}
