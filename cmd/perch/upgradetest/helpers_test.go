package upgradetest

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"perch/node/nodetest/perchtest"
)

type object = map[string]any

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// feed runs a perch command with text on its standard input.
func feed(t *testing.T, server *perchtest.Server, input string, args ...string) string {
	t.Helper()
	cmd := server.Command(t.Context(), args...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("perch %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func run(t *testing.T, server *perchtest.Server, args ...string) string {
	t.Helper()
	return feed(t, server, "", args...)
}

func wants(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%.2000s", part, got)
		}
	}
}

// content is empty for a file that is missing.
func content(path ...string) string {
	data, _ := os.ReadFile(filepath.Join(path...))
	return string(data)
}

func newRepository(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "note.txt"), []byte("first words\n"), 0o644))
	cmd := exec.Command("sh", "-ec",
		`git init -q -b main; git config user.name Test; git config user.email test@example.com
		git add .; git commit -qm Begin`)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return dir
}

// holders lists the files at or under a path in which a text occurs.
func holders(t *testing.T, root, text string) (files []string) {
	t.Helper()
	must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.Type().IsRegular() && bytes.Contains([]byte(content(path)), []byte(text)) {
			files = append(files, strings.TrimPrefix(path, root+"/"))
		}
		return nil // A running server's files come and go.
	}))
	return files
}
