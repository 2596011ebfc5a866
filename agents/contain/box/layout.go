package box

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"perch/agents"
	"perch/agents/contain/mirror"
	"perch/agents/folder"
	"perch/agents/shell"
)

// layout stands in for mounts on macOS, which has none for a box. An empty folder is one under scratch. What belongs in
// it is a symlink, and the command's variables and arguments are given the real paths.
type layout struct {
	mounts  []Mount // each after those that it lies in
	mirror  *mirror.Mirror
	scratch string
}

// source is where a mount's files are.
func (l layout) source(i int) string {
	switch m := l.mounts[i]; {
	case m.Link:
		return m.To
	case m.From == "":
		return filepath.Join(l.scratch, strconv.Itoa(i))
	default:
		return m.From
	}
}

// place is where the first n mounts put a path: in a folder, and from there.
func (l layout) place(path string, n int) (dir, below string) {
	for i, m := range slices.Backward(l.mounts[:n]) {
		if below, within := folder.Relative(path, m.To); within {
			return l.source(i), below
		}
	}
	return path, ""
}

// actual is where a path of the box is on the machine. Other text stays as it is.
func (l layout) actual(path string) string {
	if !filepath.IsAbs(path) || filepath.Clean(path) != path || strings.Contains(path, ":") {
		return path
	}
	return filepath.Join(l.place(path, len(l.mounts)))
}

// eachLink visits the mounts that lie in a folder which is not where it seems to be.
func (l layout) eachLink(visit func(dir, name, target string)) {
	for i, m := range l.mounts {
		dir, name := l.place(m.To, i)
		// The mirror has objects and hooks of its own, and finds the real ones by their own paths.
		inMirror := l.mirror != nil && dir == l.mirror.Own()
		if filepath.Join(dir, name) != m.To && filepath.Join(dir, name) != dir && !inMirror {
			visit(dir, name, l.source(i))
		}
	}
}

func (l layout) build() (err error) {
	for i, m := range l.mounts {
		if m.From == "" {
			err = errors.Join(err, os.Mkdir(l.source(i), 0o700))
		}
	}
	l.eachLink(func(dir, name, target string) { err = errors.Join(err, symlink(dir, name, target)) })
	err = errors.Join(err, os.Mkdir(l.ownDir("tmp"), 0o700), os.Mkdir(l.ownDir("bin"), 0o700))
	if l.mirror == nil || err != nil {
		return err
	}
	git, err := exec.LookPath("git")
	if err != nil {
		return err
	}
	variables := "top=" + shell.Line(l.mirror.Top) + " own=" + shell.Line(l.mirror.Own()) + " git=" + shell.Line(git)
	return os.WriteFile(filepath.Join(l.ownDir("bin"), "git"), []byte("#!/bin/sh\n"+variables+gitScript), 0o700)
}

func (l layout) ownDir(name string) string { return filepath.Join(l.scratch, name) }

// gitScript comes first on PATH, and takes git to the mirror when it works in the checkout.
const gitScript = `
dir=$(pwd -P) last=
for word; do
	case $last in -C) dir=$(cd "$dir" && cd "$word" && pwd -P) || exit ;; -c) ;; *)
		case $word in --git-dir*) dir=/ ;; -*) ;; clone | init) dir=/ && break ;; *) break ;; esac
	esac
	last=$word
done
while [ "$dir" != / ] && [ ! -e "$dir/.git" ]; do dir=$(dirname "$dir"); done
[ "$dir" = "$top" ] && [ -z "$GIT_DIR" ] && export GIT_DIR="$own" GIT_WORK_TREE="$top"
exec "$git" "$@"
`

// symlink follows no link out of a folder that a contained program may have written to.
func symlink(dir, name, target string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if now, _ := root.Readlink(name); now == target {
		return nil
	}
	return errors.Join(root.MkdirAll(filepath.Dir(name), 0o700), root.RemoveAll(name), root.Symlink(target, name))
}

func (l layout) environ(environ []string) []string {
	changes := []string{"TMPDIR=" + l.ownDir("tmp"), "PATH=" + l.ownDir("bin") + ":" + agents.Getenv(environ, "PATH")}
	for _, entry := range environ {
		if name, value, _ := strings.Cut(entry, "="); name != "PATH" && name != "PWD" {
			changes = append(changes, name+"="+l.actual(value))
		}
	}
	return agents.LayOver(environ, changes)
}

func (l layout) arguments(argv []string) (actual []string) {
	for _, arg := range argv {
		if l.mirror != nil && strings.HasPrefix(arg, ".git/") { // as git names a message to a hook
			arg = filepath.Join(l.mirror.Top, arg)
		}
		actual = append(actual, l.actual(arg))
	}
	return actual
}
