package conformance

import (
	"os"
	"path/filepath"
	"testing"

	"perch/agents/agenttest"
	"perch/node/nodetest/perchtest"
)

func TestOpenCodeLeavesNoLibraryBehind(t *testing.T) {
	t.Parallel()
	temporary := t.TempDir()
	server := perchtest.Start(t, perchtest.Options{Env: append(agenttest.Start(t).OpenCode(t), "TMPDIR="+temporary)})
	libraries := func(dir string) []string {
		shared, _ := filepath.Glob(filepath.Join(dir, ".*.so"))
		dynamic, _ := filepath.Glob(filepath.Join(dir, ".*.dylib"))
		return append(shared, dynamic...)
	}
	runs := filepath.Join(server.Data, "runs", "*")
	s := server.NewSession(map[string]any{"agent": "opencode", "mode": "yolo"})
	s.Run(agenttest.Prompt("Keep a note.",
		agenttest.Step{Call: agenttest.Call{Run: `sh -c 'echo mine > "$TMPDIR/note"'`}}))
	perchtest.Await(t, "OpenCode to unpack its library", func() bool {
		return len(libraries(runs))+len(libraries(temporary)) > 0
	})

	if out, err := server.Run("stop", "--all"); err != nil {
		t.Fatal(err, out)
	}
	perchtest.Await(t, "the run's folder to go", func() bool { return len(libraries(runs)) == 0 })
	if left := libraries(temporary); len(left) > 0 {
		t.Errorf("OpenCode left %v", left)
	}
	if note, err := os.ReadFile(filepath.Join(temporary, "note")); string(note) != "mine\n" {
		t.Errorf("a command's file in TMPDIR holds %q: %v", note, err)
	}
}
