package files

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/agents/folder"
	"perch/agents/git"
)

const (
	maxNames = 2_000_000
	// A folder that git cannot list within gitPatience, such as a whole disk, is walked as far as maxWalked entries.
	gitPatience = 30 * time.Second
	maxWalked   = 200_000
	maxNesting  = 8
)

// clutter is left out where no repository says what to ignore.
var clutter = []string{".git", "node_modules", "__pycache__", ".venv", ".cache"}

// listNames returns the files in a folder that no ignore file covers, relative to it, and whether those are all.
func listNames(dir string) (names []string, complete bool) {
	ctx, cancel := context.WithTimeout(context.Background(), gitPatience)
	defer cancel()
	names, err := askGit(ctx, dir, 0)
	if err != nil {
		return walk(dir)
	}
	return names[:min(len(names), maxNames)], len(names) <= maxNames
}

func askGit(ctx context.Context, dir string, depth int) (names []string, err error) {
	found, err := inCheckout(ctx, dir)
	if err != nil || found == nil {
		found, err = inPlainFolder(ctx, dir)
	}
	for _, name := range found {
		if !strings.HasSuffix(name, "/") {
			names = append(names, name)
			continue
		}
		inner := filepath.Join(dir, name)
		if depth < maxNesting && filepath.IsLocal(name) && folder.CheckoutTop(inner) == inner {
			nested, _ := askGit(ctx, inner, depth+1) // One broken repository does not hide the others.
			for _, file := range nested {
				names = append(names, name+file)
			}
		}
	}
	return names, cmp.Or(err, ctx.Err())
}

// inCheckout ends the name of a repository inside with a slash. It finds nothing outside a checkout, and in a folder
// that its checkout ignores.
func inCheckout(ctx context.Context, dir string) (names []string, err error) {
	top := folder.CheckoutTop(dir)
	if top == "" {
		return nil, nil
	}
	rel, _ := folder.Relative(dir, top)
	g, only := git.At(ctx, top), ":(literal)"+rel
	for _, line := range g.List("ls-files", "-z", "--stage", "--", only) {
		_, name, _ := strings.Cut(line, "\t")
		if strings.HasPrefix(line, "160000 ") {
			name += "/"
		}
		names = append(names, name)
	}
	// A file with a conflict is listed once for each side.
	names = append(slices.Compact(names), g.List("ls-files", "-z", "--others", "--exclude-standard", "--", only)...)
	for i := range names {
		names[i] = strings.TrimPrefix(names[i], rel+"/")
	}
	return names, g.Err
}

// inPlainFolder lends git an empty repository, so that ignore files mean what they would in a checkout.
func inPlainFolder(ctx context.Context, dir string) ([]string, error) {
	empty, err := os.MkdirTemp("", "perch-files")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(empty)
	g := git.At(ctx, dir)
	g.Run("--git-dir="+empty, "init", "--quiet", "--template=")
	args := []string{"--git-dir=" + empty, "ls-files", "-z", "--others", "--exclude-standard"}
	for _, name := range clutter {
		args = append(args, "--exclude="+name)
	}
	names := g.List(args...)
	return names, g.Err
}

// walk needs no git, and reads no ignore file. It takes the shallowest files first.
func walk(dir string) (names []string, complete bool) {
	queue := []string{""}
	for seen := 0; len(queue) > 0 && seen < maxWalked; queue = queue[1:] {
		entries, _ := os.ReadDir(filepath.Join(dir, queue[0])) // An unreadable folder has nothing to offer.
		seen += len(entries)
		for _, entry := range entries {
			switch name := queue[0] + entry.Name(); {
			case slices.Contains(clutter, entry.Name()):
			case entry.IsDir():
				queue = append(queue, name+"/")
			default:
				names = append(names, name)
			}
		}
	}
	return names, len(queue) == 0
}
