package terminal

import (
	"strings"
	"testing"
)

func TestColoursPassAndOtherCodesDoNot(t *testing.T) {
	const printed = "\x1b[1;31m£ é\x1b[0m\r\x1b[K\x1b]52;c;aGk=\x07a\x1b[6n\x1bP+q\x1b\\b\u009b\x05\x1b(B\x1bcc\n"
	for _, size := range []int{1, len(printed)} {
		var shown strings.Builder
		w := &Colours{To: &shown}
		for at := 0; at < len(printed); at += size {
			_, _ = w.Write([]byte(printed[at : at+size]))
		}
		if want := "\x1b[1;31m£ é\x1b[0m\r\x1b[Kabc\n"; shown.String() != want {
			t.Errorf("in writes of %d: %q, want %q", size, shown.String(), want)
		}
	}
}
