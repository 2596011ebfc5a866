package loop

import (
	"strings"
	"testing"
)

func TestThePhraseCountsOnlyWhenItIsSaid(t *testing.T) {
	for message, want := range map[string]bool{
		"All done":                         true,
		"Fixed.\r\n\r\n**ALL  DONE.**\r\n": true,
		"The tests pass. `all done`":       true,
		"all done\nHere is a summary.":     true,
		"It is not all done":               false,
		"I will say ALL DONE when it is.":  false,
		"Next I will say: ALL DONE":        false,
		"Install done":                     false,
		"All done?":                        false,
		"":                                 false,
	} {
		if got := says(message, "ALL DONE"); got != want {
			t.Errorf("%q: got %v", message, got)
		}
	}
}

func FuzzPhrase(f *testing.F) {
	f.Add("Work.", "LOOP COMPLETE")
	f.Fuzz(func(t *testing.T, message, phrase string) {
		if bare(phrase) != "" && !strings.Contains(phrase, "\n") && !says(message+"\n"+phrase, phrase) {
			t.Errorf("%q on a line of its own is not heard", phrase)
		}
	})
}
