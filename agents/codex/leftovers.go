package codex

import (
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"perch/agents"
)

// placeholders are the empty folders that Codex's sandbox on Linux makes in each writable one, to mount over them.
var placeholders = []string{".git", ".codex", ".agents", ".aws"}

// AfterRun removes the placeholders of the commands that ended with a run.
func (Driver) AfterRun(spec agents.Spec) { removePlaceholders(spec.Folders()) }

// sweepAfterStop removes the placeholders of a stopped command, whose sandbox outlives Codex's report of its end.
func sweepAfterStop(roots []string) {
	for wait := 50 * time.Millisecond; wait < 10*time.Second; wait *= 2 {
		time.AfterFunc(wait, func() { removePlaceholders(roots) })
	}
}

// removePlaceholders does what a sandbox that was killed could not. Codex registers each placeholder under the
// processes that use it, so neither a person's own folder nor one that still guards a command is touched.
func removePlaceholders(roots []string) {
	registry := filepath.Join(os.TempDir(), "codex-bwrap-synthetic-mount-targets-"+strconv.Itoa(os.Geteuid()))
	lock, err := os.Open(filepath.Join(registry, "lock"))
	if err != nil {
		return
	}
	defer lock.Close()
	if syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		return
	}
	for _, root := range append([]string{os.TempDir(), "/tmp"}, roots...) {
		for _, name := range placeholders {
			removePlaceholder(registry, filepath.Join(root, name))
			removePlaceholder(registry, filepath.Join(realPath(root), name))
		}
	}
}

func removePlaceholder(registry, path string) {
	sum := fnv.New64a()
	sum.Write([]byte(path))
	entry := filepath.Join(registry, fmt.Sprintf("%016x", sum.Sum64()))
	users, _ := os.ReadDir(entry)
	for _, user := range users {
		origin, _ := os.ReadFile(filepath.Join(entry, user.Name()))
		if string(origin) != "synthetic\n" || lives(user.Name()) {
			return
		}
	}
	if len(users) > 0 && syscall.Rmdir(path) == nil {
		_ = os.RemoveAll(entry) // Codex drops a dead process's entry too
	}
}

func lives(pid string) bool {
	status, err := os.ReadFile(filepath.Join("/proc", pid, "status"))
	return !os.IsNotExist(err) && !strings.Contains(string(status), "State:\tZ")
}
