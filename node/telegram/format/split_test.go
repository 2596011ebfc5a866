package format

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func pieces(text string, l Limit) (all []string) {
	for head := ""; text != ""; all = append(all, head) {
		head, text = Split(text, l)
	}
	return all
}

func FuzzSplitLosesNothing(f *testing.F) {
	f.Add("é😀", uint8(200))
	f.Add("```go\nline\n\n", uint8(90))
	f.Add("\n\n\n a", uint8(255))
	f.Fuzz(func(t *testing.T, part string, times uint8) {
		text := strings.Repeat(strings.ToValidUTF8(part[:min(len(part), 200)], ""), int(times))
		bare := func(text string) string { return strings.Join(strings.Fields(text), "") }
		if got := strings.Join(pieces(text, Limit{Bytes: 300}), ""); bare(got) != bare(text) {
			t.Errorf("%q became %q", text, got)
		}
		for _, piece := range pieces(text, Limit{300, 20}) {
			if len(piece) > 300+maxFence+1 || strings.Count(piece, "\n") > 20 || !utf8.ValidString(piece) ||
				len(Rich(piece).Markdown) > 2*len(piece) {
				t.Errorf("a piece is %q", piece)
			}
		}
	})
}

func TestACutCodeBlockIsClosedAndOpenedAgain(t *testing.T) {
	all := pieces("Here:\n````md\n"+strings.Repeat("```\nsome code\n", 200)+"````\nDone.", RichLimit)
	if len(all) != 2 || !strings.HasSuffix(all[0], "\n````") || !strings.HasPrefix(all[1], "````md\n") {
		t.Errorf("got %q", all)
	}
}
