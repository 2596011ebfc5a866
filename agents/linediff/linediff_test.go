package linediff

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestEditsTurnOneTextIntoTheOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SampledFrom([]int{2, 20, 400}).Draw(t, "words")
		line := rapid.Map(rapid.IntRange(0, words), func(n int) string { return fmt.Sprintln(n) })
		least := rapid.SampledFrom([]int{0, 150}).Draw(t, "least")
		a, b := rapid.SliceOfN(line, least, 300).Draw(t, "a"), rapid.SliceOfN(line, least, 300).Draw(t, "b")
		edits := Edits(a, b)
		var built []string
		at := 0
		for _, e := range edits {
			built, at = slices.Concat(built, a[at:e.A0], b[e.B0:e.B1]), e.A1
		}
		built = append(built, a[at:]...)
		if !slices.Equal(built, b) {
			t.Fatalf("%v gives %q", edits, built)
		}
		for i := range b {
			if before, kept := Back(edits, i); kept && a[before] != b[i] {
				t.Fatalf("line %d was not line %d", i, before)
			}
		}
	})
}

func TestManyScatteredEditsStaySmall(t *testing.T) {
	var a, b []string
	for i := range 20_000 {
		a, b = append(a, fmt.Sprintln(i)), append(b, fmt.Sprintln(i))
		if i%10 == 0 {
			b[i] = "changed\n"
		}
	}
	edits := Edits(a, b)
	if len(edits) != 2000 || edits[1999] != (Edit{19_990, 19_991, 19_990, 19_991}) {
		t.Errorf("%d edits, the last %v", len(edits), edits[len(edits)-1])
	}
}
