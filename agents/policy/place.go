package policy

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/folder"
)

// place is where a command runs: a folder among the session's own, with symlinks resolved.
type place struct {
	spec Scope
	dir  string
}

// placeOf fails for a call that runs, or that its agent sees reaching, outside the session's folders.
func placeOf(spec Scope, call agents.ToolCall) (place, bool) {
	root, rel, ok := folder.Locate(spec.Folders(), cmp.Or(call.Dir, spec.Dir))
	at := place{spec, filepath.Join(root, rel)}
	return at, ok && !slices.ContainsFunc(call.Paths, func(path string) bool { return !at.holds(path) })
}

// name is the folder as an allowance records it.
func (at place) name() string {
	rel, err := filepath.Rel(resolved(at.spec.Dir), at.dir)
	switch {
	case err != nil || !filepath.IsLocal(rel):
		return at.dir
	case rel == ".":
		return ""
	}
	return rel
}

// enter follows a cd. It must be sure to succeed, and to mean the same whether or not the shell resolves symlinks.
func (at place) enter(cd command) (place, bool) {
	if len(cd) != 2 || cd[1].expands || cd[1].text == "" || strings.HasPrefix(cd[1].text, "-") {
		return at, false
	}
	target := from(at.dir, cd[1].text)
	at.dir = resolved(target)
	info, err := os.Stat(target + "/.")
	return at, err == nil && info.IsDir() && at.dir == resolved(filepath.Clean(target)) && at.holds(at.dir)
}

// expand returns the arguments as the program may get them. Of the shell's expansions it knows plain patterns only.
func (at place) expand(words []word) (args []string, ok bool) {
	for _, w := range words {
		args = append(args, w.text)
		if !w.expands {
			continue
		}
		if !plainPattern.MatchString(w.text) || dotPattern.MatchString(w.text) || filepath.IsAbs(w.text) {
			return nil, false
		}
		args = append(args, glob(at.dir, filepath.Clean(w.text))...)
	}
	return args, true
}

var (
	plainPattern = regexp.MustCompile(`^[\pL\pN_./*?=@+-]+$`)
	dotPattern   = regexp.MustCompile(`(^|/)\.[.*?]`) // it may lead to the folder above
	shortFlag    = regexp.MustCompile(`^-\w+`)
)

// pathsIn lists what a program might take as a path in one argument: all of it, or the value of a flag or a setting.
func pathsIn(arg string) []string {
	paths := []string{arg, strings.TrimPrefix(arg, "@"), strings.TrimPrefix(arg, "file:")}
	if _, value, ok := strings.Cut(arg, "="); ok {
		paths = append(paths, value)
	} else if value := shortFlag.ReplaceAllString(arg, ""); value != "" {
		paths = append(paths, value)
	}
	return slices.Compact(paths)
}

// inside reports whether an argument names nothing outside the session's folders.
func (at place) inside(arg string) bool {
	return !slices.ContainsFunc(pathsIn(arg), func(path string) bool { return !at.holds(path) })
}

func (at place) holds(path string) bool {
	names := strings.Split(path, "/")
	if _, err := os.Lstat(from(at.dir, names[0])); err != nil && !slices.Contains(names, "..") {
		return !strings.HasPrefix(path, "~") // a new name, or no path at all
	}
	_, _, ok := folder.Locate(at.spec.Folders(), from(at.dir, path))
	return ok
}

// ordinary reports whether arguments name nothing but ordinary files.
func (at place) ordinary(args []string) bool {
	var paths []string
	for _, arg := range args {
		if !at.inside(arg) {
			return false
		}
		for _, path := range pathsIn(arg) {
			if !isFlag(path) || strings.Contains(path, "/") {
				paths = append(paths, from(at.dir, strings.TrimSuffix(path, "/...")))
			}
		}
	}
	return objection(at.spec, paths...) == ""
}
