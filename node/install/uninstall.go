package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"perch/agents/holder"
	"perch/node"
	"perch/node/update"
)

// Uninstall removes the service and the program, and ends the server and its agents. With purge it also deletes the
// data and the saved settings. It reports whether there was anything to remove.
func (i Instance) Uninstall(ctx context.Context, purge bool) (found bool, err error) {
	hasData := exists(i.Data)
	if purge && hasData && !i.OwnsData && i.Data != i.defaultData() {
		return false,
			fmt.Errorf(
				"%s was in use before perch was installed, so --purge will not delete it; uninstall without that, "+
					"and delete what you mean to", i.Data)
	}
	if worktrees, _ := fs.Glob(os.DirFS(i.Data), "worktrees/*/*"); purge && len(worktrees) > 0 {
		return false,
			fmt.Errorf(
				"--purge would delete any work that is not committed in %s, under %s; discard each with `%s worktree "+
					"discard`, or delete its folder, and run this again",
				strings.Join(worktrees, ", "), i.Data, i.Title())
	}
	found = exists(i.Program()) || running(i.Data) || purge && hasData
	if s, _ := i.findService(ctx); s != nil && exists(s.Path()) {
		if found, err = true, s.Remove(ctx); err != nil {
			return found, err
		}
	}
	if err := stopServer(i.Data); err != nil {
		return found, err
	}
	if err := update.RemoveProgram(i.Program()); err != nil || !hasData {
		return found, err
	}
	lock, err := node.Claim(i.Data)
	if err != nil {
		return found, err
	}
	defer lock.Close()
	if err := stopAgents(i.Data); err != nil || !purge {
		return found, err
	}
	return found, errors.Join(os.RemoveAll(i.Data), os.RemoveAll(i.settingsPath()))
}

// stopServer ends a server that no service manager runs.
func stopServer(data string) error {
	if !running(data) {
		return nil
	}
	process, err := node.Process(data)
	if err == nil {
		err = process.Signal(syscall.SIGTERM)
	}
	for deadline := time.Now().Add(startLimit); err == nil && running(data); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			return fmt.Errorf("the perch on %s does not stop; end process %d and run this again", data, process.Pid)
		}
	}
	return err
}

func stopAgents(data string) (err error) {
	dir := filepath.Join(data, "runs")
	runs, _ := os.ReadDir(dir) // missing until the first run
	results := make(chan error)
	for _, run := range runs {
		go func() { results <- holder.Remove(filepath.Join(dir, run.Name())) }()
	}
	for range runs {
		err = errors.Join(err, <-results)
	}
	return err
}
