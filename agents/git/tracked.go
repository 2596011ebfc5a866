package git

import (
	"context"
	"path/filepath"

	"perch/agents/folder"
)

// Tracked lists the files of a checkout's index that match a glob, which is relative to dir. The paths are absolute.
// Outside a checkout there are none.
func Tracked(ctx context.Context, dir, glob string) (paths []string, err error) {
	top := folder.CheckoutTop(dir)
	if top == "" {
		return nil, nil
	}
	g := At(ctx, top)
	g.Dir = dir
	for _, name := range g.List("ls-files", "-z", "--", ":(glob)"+glob) {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths, g.Err
}
