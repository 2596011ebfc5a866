package patch

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"perch/agents"
)

func TestDiffs(t *testing.T) {
	diff := func(change, text string, added, removed int) agents.Diff {
		return agents.Diff{Path: "/a", Change: change, Patch: agents.Text{Text: text}, Added: added, Removed: removed}
	}
	for name, c := range map[string]struct{ got, want agents.Diff }{
		"changed line": {
			Between("/a", "one\ntwo\n", "uno\ntwo\n"), diff("modify", "@@ -1,2 +1,2 @@\n-one\n+uno\n two\n", 1, 1),
		},
		"new file":     {Between("/a", "", "one\n"), diff("add", "@@ -0,0 +1 @@\n+one\n", 1, 0)},
		"deleted file": {Deletion("/a", "one\n"), diff("delete", "@@ -1 +0,0 @@\n-one\n", 0, 1)},
		"no change":    {Between("/a", "one\n", "one\n"), diff("modify", "", 0, 0)},
		"lines like a header": {Unified("/a", "--- a\n+++ b\n@@ -1 +1 @@\n--- x\n+++ y\n"), diff("modify",
			"@@ -1 +1 @@\n--- x\n+++ y\n", 1, 1)},
	} {
		if d := cmp.Diff(c.want, c.got); d != "" {
			t.Errorf("%s (-want +got):\n%s", name, d)
		}
	}
}
