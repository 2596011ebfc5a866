package git

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var pullsIn = regexp.MustCompile(`^(core\.worktree|include\.path|includeif\..*|diff\..*(command|textconv|external)|` +
	`remote\..*\.(uploadpack|receivepack|vcs|promisor)|core\.gitproxy|extensions\.partialclone|submodule\..*\.update)$`)

// NestedProgram finds a repository inside a checkout whose own config names a program, or could. The person's git
// obeys that as it looks into the repository. Both results are empty if there is none.
func NestedProgram(ctx context.Context, top string) (dir, key string, err error) {
	g := At(ctx, top)
	var nested []string
	for _, entry := range g.List("ls-files", "-z", "--stage") {
		if _, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "160000 ") {
			nested = append(nested, path)
		}
	}
	nested = append(nested, slices.DeleteFunc(g.List("ls-files", "-z", "--others", "--exclude-standard"),
		func(path string) bool { return !strings.HasSuffix(path, "/") })...)
	for _, path := range nested {
		dir = filepath.Join(top, path)
		resolved, _ := filepath.EvalSymlinks(dir) // git looks into no link.
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil || resolved != dir {
			continue
		}
		inner := At(ctx, dir)
		for _, key := range inner.ownKeys() {
			// A submodule's config names its own folder.
			usual := key == "core.worktree" &&
				filepath.Join(inner.Run("rev-parse", "--absolute-git-dir"), inner.Setting(key)) == dir
			if !usual && (programs.MatchString(key) || pullsIn.MatchString(key)) {
				return dir, key, nil
			}
		}
		if dir, key, err = NestedProgram(ctx, dir); key != "" || err != nil {
			return dir, key, err
		}
	}
	return "", "", g.Err
}

// NamesProgram reports whether git may run the value of a setting.
func NamesProgram(key string) bool { return programs.MatchString(key) }

// Shut returns settings with which git ends before it obeys any repository whose own data lie in one of some folders,
// other than in a .git at the top of that. It writes a file into dir, which those repositories must not reach.
//
// NestedProgram can be raced, and this cannot. git passes its settings on when it looks into a repository.
func Shut(dir string, folders ...string) (settings [][2]string, err error) {
	// git's message names the file.
	broken := filepath.Join(dir, "perch does not enter a repository that a contained program can change")
	for _, folder := range folders {
		folder = globSpecial.Replace(folder)
		for _, name := range []string{"", "/[!.]*", "/.[!g]*", "/.g", "/.g[!i]*", "/.gi", "/.gi[!t]*", "/.git?*"} {
			settings = append(settings, [2]string{"includeIf.gitdir:" + folder + name + ".path", broken})
			if name != "" {
				settings = append(settings, [2]string{"includeIf.gitdir:" + folder + name + "/.path", broken})
			}
		}
	}
	return settings, os.WriteFile(broken, []byte("[\n"), 0o600)
}

var globSpecial = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
