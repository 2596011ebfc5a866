package folder

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"perch/agents"
)

// Checkout finds a folder's repository and branch. It reads git's files and never runs git, which would obey the
// config of a folder that nobody has trusted yet.
func Checkout(dir string) agents.Checkout {
	top, gitDir := discover(dir)
	if top == "" {
		return agents.Checkout{}
	}
	checkout := agents.Checkout{Repository: top}
	if common := commonDir(gitDir); common != gitDir {
		checkout.Repository = strings.TrimSuffix(common, "/.git")
	}
	if branch, ok := strings.CutPrefix(firstLine(filepath.Join(gitDir, "HEAD")), "ref: refs/heads/"); ok {
		checkout.Branch = branch
	}
	return checkout
}

// CheckoutTop is the top of the checkout that holds a folder, with symlinks resolved. It is empty if there is none.
func CheckoutTop(dir string) string {
	top, _ := discover(dir)
	return top
}

// GitDir is the git folder of the checkout that holds a folder, or empty.
func GitDir(dir string) string {
	_, gitDir := discover(dir)
	return gitDir
}

// discover searches as git does. It passes over a .git folder that is no repository, and gives up at a .git file that
// leads nowhere, inside a bare repository, and at the edge of the file system.
func discover(dir string) (top, gitDir string) {
	if resolved, ok := resolve(dir); ok {
		dir = resolved
	}
	var device *syscall.Stat_t
	for ; ; dir = filepath.Dir(dir) {
		var here syscall.Stat_t
		if syscall.Stat(dir, &here) == nil {
			if device != nil && device.Dev != here.Dev {
				return "", ""
			}
			device = &here
		}
		gitDir = filepath.Join(dir, ".git")
		target, linked := strings.CutPrefix(firstLine(gitDir), "gitdir: ")
		if linked {
			gitDir = from(dir, target)
		}
		if isRepository(gitDir) {
			return dir, gitDir
		}
		if linked || isRepository(dir) || dir == filepath.Dir(dir) {
			return "", ""
		}
	}
}

var validHead = regexp.MustCompile(`^(ref:\s*refs/|[0-9a-fA-F]{40})`)

func isRepository(gitDir string) bool {
	if !validHead.MatchString(firstLine(filepath.Join(gitDir, "HEAD"))) {
		return false
	}
	_, objects := os.Stat(filepath.Join(commonDir(gitDir), "objects"))
	_, refs := os.Stat(filepath.Join(commonDir(gitDir), "refs"))
	return objects == nil && refs == nil
}

// commonDir is where a worktree's objects and branches are.
func commonDir(gitDir string) string {
	if common := firstLine(filepath.Join(gitDir, "commondir")); common != "" {
		return from(gitDir, common)
	}
	return gitDir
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
