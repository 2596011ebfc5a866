package git

import (
	"strings"
	"testing"

	"perch/agents"
)

func FuzzReadPatches(f *testing.F) {
	f.Add(
		"diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-x\n+y\ndiff --git \"a/\\t\" " +
			"\"b/\\t\"\nBinary files differ\n")
	f.Fuzz(func(t *testing.T, output string) {
		var diff agents.Diff
		if err := readPatches(strings.NewReader(output), map[string]*agents.Diff{"a": &diff}); err != nil ||
			diff.Added+diff.Removed > strings.Count(output, "\n") {
			t.Errorf("%+v, %v", diff, err)
		}
	})
}
