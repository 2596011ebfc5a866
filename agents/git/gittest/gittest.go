// Package gittest makes repositories for tests.
package gittest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"perch/agents"
)

// Folder is a folder that a test works in.
type Folder struct {
	T   testing.TB
	Dir string
}

// In is a folder that exists.
func In(t testing.TB, dir string) Folder { return Folder{t, dir} }

// Sh runs a script that must succeed, and returns what it printed.
func (f Folder) Sh(script string) string {
	f.T.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = f.Dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.T.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Files describes everything but .git, with modes and contents.
func (f Folder) Files() string {
	return f.Sh(
		`find . -name .git -prune -o -type f -exec cksum {} + -o -type l -print | sort
		find . -name .git -prune -o -type f -perm -100 -print | sort`)
}

// New is a repository with one commit, of what the script makes.
func New(t testing.TB, script string) Folder {
	f := Folder{t, filepath.Join(t.TempDir(), "my répo")}
	if err := os.Mkdir(f.Dir, 0o700); err != nil {
		t.Fatal(err)
	}
	f.Sh("git init -q -b main; git config user.name Tester; git config user.email tester@example.com\n" + script +
		"\ngit add -A; git commit -qm First")
	return f
}

// Watch gives the repository programs of its own, and fails the test if any runs. The test's own git must use Quiet.
func (f Folder) Watch() {
	mark := filepath.Join(f.T.TempDir(), "ran")
	f.Sh(
		fmt.Sprintf(
			`printf '#!/bin/sh\necho $0 "$@" >> %[1]s\nexit 1\n' > %[1]s.sh; chmod +x %[1]s.sh
		mkdir -p .git/hooks .git/info
		for hook in post-checkout post-merge pre-commit post-index-change reference-transaction; do
			cp %[1]s.sh .git/hooks/$hook
		done
		echo '* filter=a=b diff=own' > .git/info/attributes
		printf '[include]\npath = programs\n' >> .git/config
		for key in core.fsmonitor filter.a=b.clean filter.a=b.smudge diff.own.textconv diff.external gpg.program; do
			git config -f .git/programs $key %[1]s.sh
		done
		git config -f .git/programs commit.gpgsign true`, mark))
	f.T.Cleanup(func() {
		if ran, err := os.ReadFile(mark); err == nil {
			f.T.Errorf("the repository's programs ran:\n%s", ran)
		}
	})
}

// Quiet runs the test's own git with the repository's programs out of the way.
func (f Folder) Quiet(script string) string {
	f.T.Helper()
	f.Sh("mv .git/programs .git/programs.off; mv .git/hooks .git/hooks.off")
	defer f.Sh("mv .git/programs.off .git/programs; mv .git/hooks.off .git/hooks")
	return f.Sh(script)
}

// Listed is diffs in one line.
func Listed(root string, diffs []agents.Diff) string {
	var lines []string
	for _, d := range diffs {
		lines = append(lines,
			fmt.Sprintf("%s %s +%d -%d", d.Change, strings.TrimPrefix(d.Path, root+"/"), d.Added, d.Removed))
	}
	return strings.Join(lines, "; ")
}
