package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing/fstest"
)

const (
	faultyLine = `name=$1`
	fixedLine  = `name=${1:-stranger}`
	check      = "sh test.sh"
	allPass    = "All tests pass."
)

// makeProject makes a repository, and a person who can commit to it.
func makeProject(home, dir string) error {
	if err := errors.Join(os.CopyFS(dir, projectFiles()), os.WriteFile(filepath.Join(home, ".gitconfig"),
		[]byte("[user]\nname = Demo\nemail = demo@example.com\n"), 0o600)); err != nil {
		return err
	}
	git := exec.Command("sh", "-ec", "git init -q -b main; git add -A; git commit -qm 'Greet by name'")
	git.Dir, git.Env = dir, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
	if output, err := git.CombinedOutput(); err != nil {
		return fmt.Errorf("the demo needs git: %w: %s", err, output)
	}
	return nil
}

// projectFiles is a project that needs nothing but a shell, with one failing test.
func projectFiles() fs.FS {
	return fstest.MapFS{
		"README.md": {Data: []byte("# greet\n\nA toy project for perch's scripted demo. Test it with `sh test.sh`.\n")},
		"greet.sh": {
			Data: []byte("#!/bin/sh\n# Greets whoever is named.\n" + faultyLine + "\necho \"Hello, $name!\"\n"),
		},
		"test.sh": {Data: []byte(`#!/bin/sh
check() {
	got=$(sh greet.sh $1)
	[ "$got" = "$2" ] || { echo "FAIL: got '$got', want '$2'"; exit 1; }
	echo "ok: $got"
}
check Ada "Hello, Ada!"
check "" "Hello, stranger!"
echo "` + allPass + `"
`)},
	}
}
