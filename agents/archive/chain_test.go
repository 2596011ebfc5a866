package archive

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// linked is a format whose first line is the name of the file before, and how much of it counts.
type linked struct{ Format }

func (linked) Entry([]byte, string) Entry { return Entry{} }

func (linked) Base(path string, first []byte) (name string, size int64) {
	_, _ = fmt.Sscan(string(first), &name, &size)
	return filepath.Join(filepath.Dir(path), name), size
}

func TestAChainIsWhatCountsOfEachFile(t *testing.T) {
	dir := t.TempDir()
	files := map[string]string{
		"a": "one\ntwo\nlost\n", "b": "a 8\nthree\nlost\n", "c": "b 10\nfour\n",
		"orphan": "gone 4\nfive\n", "greedy": "a 99\nsix\n", "loop": "loop 7\n",
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, want := range map[string]string{
		"c":      `["one\n" "two\n" "a 8\n" "three\n" "b 10\n" "four\n"] false`,
		"orphan": `["gone 4\n" "five\n"] true`,
		"greedy": `["a 99\n" "six\n"] true`,
	} {
		chain, err := OpenChain(filepath.Join(dir, name), linked{})
		if err != nil {
			t.Fatal(err)
		}
		var lines []string
		collect := func(_ int64, line []byte) bool {
			lines = append(lines, string(line))
			return true
		}
		size, _ := chain.Size()
		_, _ = Backward(chain, size, collect)
		slices.Reverse(lines)
		backward := lines
		lines = nil
		_, _ = Forward(chain, 0, collect)
		if got := fmt.Sprintf("%q %v", lines, chain.Headless); got != want || !slices.Equal(lines, backward) {
			t.Errorf("%s: got %s, and backward %q, want %s", name, got, backward, want)
		}
		_ = chain.Close()
	}
	if _, err := OpenChain(filepath.Join(dir, "loop"), linked{}); err == nil {
		t.Error("a file that goes on from itself was opened")
	}
}
