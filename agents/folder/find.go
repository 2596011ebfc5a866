package folder

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	maxFound   = 30
	maxVisited = 50_000
)

// Find returns paths that contain the query, whatever its letter case: matches in the name first, then the shallowest.
// Paths in the first folder are relative to it, and folders end in a slash.
func Find(ctx context.Context, folders []string, query string) []string {
	query = strings.ToLower(strings.TrimSpace(query))
	type place struct{ dir, shown, searched string }
	queue := []place{{dir: folders[0]}}
	for _, dir := range folders[1:] {
		queue = append(queue, place{dir: dir, shown: dir + "/"})
	}
	byName, byPath := []string{}, []string{}
	for visited := 0; len(queue) > 0 && len(byName) < maxFound && visited < maxVisited &&
		ctx.Err() == nil; queue = queue[1:] {
		at := queue[0]
		entries, _ := os.ReadDir(at.dir) // an unreadable folder has nothing to offer
		for _, entry := range entries {
			visited++
			name := entry.Name()
			if slices.Contains([]string{".git", "node_modules", "__pycache__", ".venv", ".cache"}, name) {
				continue
			}
			if entry.IsDir() {
				name += "/"
			}
			lower := strings.ToLower(name)
			if strings.Contains(lower, query) {
				byName = append(byName, at.shown+name)
			} else if len(byPath) < maxFound && strings.Contains(at.searched+lower, query) {
				byPath = append(byPath, at.shown+name)
			}
			if entry.IsDir() {
				queue = append(queue, place{filepath.Join(at.dir, name), at.shown + name, at.searched + lower})
			}
		}
	}
	found := append(byName, byPath...)
	return found[:min(len(found), maxFound)]
}
