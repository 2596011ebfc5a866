package perchtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"perch/agents/agenttest/isolate"
)

// The binary goes into the isolated run's scratch HOME, and is removed with it.
var build = sync.OnceValues(func() (string, error) {
	if prebuilt := os.Getenv("PERCH_TEST_BIN"); prebuilt != "" {
		return prebuilt, nil
	}
	path := filepath.Join(os.Getenv("HOME"), "perch")
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", path,
		"perch/cmd/perch").CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return path, nil
})

// Binary is the path of the real perch: the absolute path in PERCH_TEST_BIN, or
// else one built once for this test binary.
func Binary(t testing.TB) string {
	t.Helper()
	if !isolate.Active() {
		t.Fatal("the real binary needs isolation: call isolate.Main from TestMain")
	}
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}
