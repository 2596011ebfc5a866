package holder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Keep is Remove for a run whose output may be stored nowhere else: unless it has none, its folder is moved to a path.
func Keep(dir, to string) error {
	if err := end(dir); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err == nil && !slices.ContainsFunc(entries, holdsOutput) {
		return os.RemoveAll(dir)
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	_ = os.Remove(filepath.Join(dir, reserveFile)) // it is only spare room
	return os.Rename(dir, to)
}

func holdsOutput(entry os.DirEntry) bool {
	var start int64
	if _, err := fmt.Sscanf(entry.Name(), segmentFormat, &start); err != nil {
		return false
	}
	info, err := entry.Info()
	return err != nil || info.Size() > 0
}
