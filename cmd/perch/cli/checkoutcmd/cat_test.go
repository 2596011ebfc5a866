package checkoutcmd

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestFileCannotActOnTerminal(t *testing.T) {
	var shown strings.Builder
	screen := &harmless{out: &shown}
	_, err := io.Copy(screen, iotest.OneByteReader(strings.NewReader("é\r\n\x1b[2J\x9b\nend")))
	if err = errors.Join(err, screen.flush(len(screen.held))); err != nil {
		t.Fatal(err)
	}
	if want := "é\n\\u001b[2J\ufffd\nend"; shown.String() != want {
		t.Errorf("got %q, want %q", shown.String(), want)
	}
	if _, err := (&harmless{out: &shown}).Write([]byte("ELF\x00")); !errors.Is(err, errBinary) {
		t.Errorf("a binary file: %v", err)
	}
}
