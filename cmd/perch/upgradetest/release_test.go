// Package upgradetest has an earlier release make a data folder and backups, and then uses them with today's binary.
// Every migration must keep it passing.
package upgradetest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"perch/agents/agenttest/isolate"
	"perch/node/nodetest/perchtest"
)

// oldCommit is the oldest release whose data must open.
const oldCommit = "ea2a0bed2ef71626bbff672bc3bb0b02aca31cc6"

func TestMain(m *testing.M) {
	// The build comes first, since it may have to fetch a module that today's code no longer uses.
	if _, err := buildOld(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	isolate.Main(m)
}

// buildOld builds the release from this repository's history, once for each checkout.
var buildOld = sync.OnceValues(func() (string, error) {
	root, err := filepath.Abs("../../..")
	if err != nil {
		return "", err
	}
	cache := filepath.Join(root, ".cache", "releases")
	binary := filepath.Join(cache, fmt.Sprintf("perch-%.7s-%s-%s", oldCommit, runtime.GOOS, runtime.GOARCH))
	if _, err := os.Stat(binary); err == nil {
		return binary, nil
	}
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return "", err
	}
	work, err := os.MkdirTemp(cache, "source-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	for _, step := range []struct {
		dir, remedy string
		args        []string
	}{
		{root, "this clone lacks the commit; run `git fetch --unshallow`",
			[]string{
				"git", "-c", "safe.directory=" + root, "archive", "-o", filepath.Join(work, "source.tar"), oldCommit,
			}},
		{work, "it could not be unpacked", []string{"tar", "-xf", "source.tar"}},
		{work, "its build failed",
			[]string{"go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", "built", "./cmd/perch"}},
	} {
		cmd := exec.Command(step.args[0], step.args[1:]...)
		cmd.Dir = step.dir
		if out, err := cmd.CombinedOutput(); err != nil {
			return "", fmt.Errorf("release %.7s cannot be built: %s: %w\n%s", oldCommit, step.remedy, err, out)
		}
	}
	return binary, os.Rename(filepath.Join(work, "built"), binary)
})

// startOld runs the old release on a new data folder. Clear the server's Binary to upgrade it.
func startOld(t *testing.T, options perchtest.Options) *perchtest.Server {
	t.Helper()
	var err error
	if options.Binary, err = buildOld(); err != nil {
		t.Fatal(err)
	}
	return perchtest.Start(t, options)
}
