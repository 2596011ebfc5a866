package folder

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"perch/agents"
)

// Holds is Locate for a path that a stranger chose. An agent may trim or normalise a path before it opens it, so one
// that has invisible characters is refused, and one with two spellings must be inside in both.
func Holds(folders []string, path string, mustExist bool) bool {
	if strings.ContainsFunc(path, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return false
	}
	if _, err := os.Stat(path); err != nil && mustExist {
		return false
	}
	_, _, inside := Locate(folders, path)
	_, _, composed := Locate(folders, norm.NFC.String(path))
	return inside && composed
}

// Configures reports whether writing to a path would change how git or an agent behaves: by its own name, or because
// such a name is a symlink to it, as .git/hooks often is.
func Configures(config agents.ConfigNames, folders []string, path string) bool {
	protected := func(name string) bool { return configName(config, name) }
	root, rel, ok := Locate(folders, path)
	if !ok || slices.ContainsFunc(strings.Split(rel, "/"), protected) {
		return true
	}
	target := strings.ToLower(filepath.Join(root, rel)) + "/"
	patterns := []string{"*", ".*/*", ".git/hooks/*"}
	for _, name := range config.Folders {
		patterns = append(patterns, name+"/*/*")
	}
	for _, dir := range folders {
		for _, pattern := range patterns {
			names, _ := fs.Glob(os.DirFS(dir), pattern)
			for _, name := range names {
				if first, _, _ := strings.Cut(name, "/"); !protected(first) {
					continue
				}
				if linked, err := filepath.EvalSymlinks(filepath.Join(dir, name)); err == nil &&
					strings.HasPrefix(target, strings.ToLower(linked)+"/") {
					return true
				}
			}
		}
	}
	return false
}

// configName counts HEAD, which makes any folder a repository to git, with a config of its own.
// AGENTS.md and GEMINI.md are also read by agents that have no driver of their own.
func configName(config agents.ConfigNames, name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, ".") || slices.Contains([]string{"head", "agents.md", "gemini.md"}, name) ||
		slices.Contains(config.Files, name) || slices.Contains(config.Instructions, name)
}
