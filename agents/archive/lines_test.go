package archive

import (
	"slices"
	"strings"
	"testing"
)

func FuzzBothDirectionsGiveTheWholeLines(f *testing.F) {
	for _, seed := range []string{"", "torn", "\n", "a\nb\ntorn", "a\n\n*\nb*\n*"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.Replace(text, "*", strings.Repeat("x", block-1), 3)
		whole := text[:strings.LastIndexByte(text, '\n')+1]
		want := slices.Collect(strings.Lines(whole))
		var got []string
		take := func(at int64, line []byte) bool {
			if !strings.HasPrefix(text[at:], string(line)) {
				t.Errorf("the line is not at %d", at)
			}
			got = append(got, string(line))
			return true
		}
		if end, err := Forward(strings.NewReader(text), 0, take); err != nil || end != int64(len(whole)) ||
			!slices.Equal(got, want) {
			t.Errorf("forward: %d lines to %d, %v; want %d to %d", len(got), end, err, len(want), len(whole))
		}
		got = nil
		end, err := Backward(strings.NewReader(text), int64(len(text)), take)
		slices.Reverse(got)
		if err != nil || end != int64(len(whole)) || !slices.Equal(got, want) {
			t.Errorf("backward: %d lines to %d, %v; want %d to %d", len(got), end, err, len(want), len(whole))
		}
	})
}
