package changes

import (
	"slices"
	"testing"

	"perch/agents/linediff"
)

func FuzzEditsLeadFromOneTextToTheOther(f *testing.F) {
	f.Add("a\nb\nc\n", "a\nc\nd")
	f.Add("", "\r\n\r\n")
	f.Add("func a() {\n}\n}\n}\n}\n}\n}\n}\n}\nx\n", "}\n}\n}\n}\n}\n}\n}\n}\n\xff\n")
	f.Fuzz(func(t *testing.T, old, now string) {
		before, after := linediff.Split(old), linediff.Split(now)
		edits, made := linediff.Edits(before, after), slices.Clone(before)
		for _, e := range slices.Backward(edits) {
			made = slices.Replace(made, e.A0, e.A1, after[e.B0:e.B1]...)
		}
		if !slices.Equal(made, after) || (len(hunks(before, after, edits)) == 0) != (old == now) {
			t.Errorf("%v gives %q", edits, made)
		}
	})
}
