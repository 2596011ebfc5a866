package folder

import (
	"os"
	"path/filepath"
	"strings"

	"perch/agents"
)

// Checkout finds a folder's repository and branch. It reads git's files and never runs git, which would obey the
// config of a folder that nobody has trusted yet.
func Checkout(dir string) agents.Checkout {
	for ; ; dir = filepath.Dir(dir) {
		gitDir := filepath.Join(dir, ".git")
		if target, ok := strings.CutPrefix(firstLine(gitDir), "gitdir: "); ok {
			gitDir = from(dir, target)
		}
		if head := firstLine(filepath.Join(gitDir, "HEAD")); head != "" {
			checkout := agents.Checkout{Repository: dir}
			if common := firstLine(filepath.Join(gitDir, "commondir")); common != "" {
				checkout.Repository = strings.TrimSuffix(from(gitDir, common), "/.git")
			}
			if branch, ok := strings.CutPrefix(head, "ref: refs/heads/"); ok {
				checkout.Branch = branch
			}
			return checkout
		}
		if dir == filepath.Dir(dir) {
			return agents.Checkout{}
		}
	}
}

func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// firstLine is empty for anything but a small regular file.
func firstLine(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 4096 {
		return ""
	}
	data, _ := os.ReadFile(path)
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSpace(line)
}
