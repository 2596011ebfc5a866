package worktree_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/agenttest/isolate"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

type object = map[string]any

type folder struct {
	t   *testing.T
	dir string
}

func (f folder) sh(script string) string {
	f.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = f.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// files describes everything but .git, with modes and contents.
func (f folder) files() string {
	return f.sh(`find . -name .git -prune -o -type f -exec cksum {} + -o -type l -print | sort; find . -name .git -prune -o -type f -perm -100 -print | sort`)
}

func newRepository(t *testing.T, script string) folder {
	f := folder{t, filepath.Join(t.TempDir(), "my répo")}
	if err := os.Mkdir(f.dir, 0o700); err != nil {
		t.Fatal(err)
	}
	f.sh("git init -q -b main; git config user.name Tester; git config user.email tester@example.com\n" + script + "\ngit add -A; git commit -qm First")
	return f
}

// watch gives the repository programs of its own, and fails the test if any runs. The test's own git must use quiet.
func (f folder) watch() {
	mark := filepath.Join(f.t.TempDir(), "ran")
	f.sh(fmt.Sprintf(`printf '#!/bin/sh\necho $0 "$@" >> %[1]s\nexit 1\n' > %[1]s.sh; chmod +x %[1]s.sh; mkdir -p .git/hooks .git/info
		for hook in post-checkout post-merge pre-commit post-index-change reference-transaction; do cp %[1]s.sh .git/hooks/$hook; done
		echo '* filter=a=b diff=own' > .git/info/attributes
		printf '[include]\npath = programs\n' >> .git/config
		for key in core.fsmonitor filter.a=b.clean filter.a=b.smudge diff.own.textconv diff.external gpg.program; do git config -f .git/programs $key %[1]s.sh; done
		git config -f .git/programs commit.gpgsign true`, mark))
	f.t.Cleanup(func() {
		if ran, err := os.ReadFile(mark); err == nil {
			f.t.Errorf("the repository's programs ran:\n%s", ran)
		}
	})
}

// quiet runs the test's own git with the repository's programs out of the way.
func (f folder) quiet(script string) string {
	f.t.Helper()
	f.sh("mv .git/programs .git/programs.off; mv .git/hooks .git/hooks.off")
	defer f.sh("mv .git/programs.off .git/programs; mv .git/hooks.off .git/hooks")
	return f.sh(script)
}

func listed(root string, diffs []agents.Diff) string {
	var lines []string
	for _, d := range diffs {
		lines = append(lines, fmt.Sprintf("%s %s +%d -%d", d.Change, strings.TrimPrefix(d.Path, root+"/"), d.Added, d.Removed))
	}
	return strings.Join(lines, "; ")
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func refused(t *testing.T, r perchtest.Response, code, naming string) {
	t.Helper()
	if r.Code() != code || !strings.Contains(r.Body, naming) {
		t.Errorf("got %d %s, want %s naming %q", r.Status, r.Body, code, naming)
	}
}
