package memory

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"perch/agents/archive"
)

// placeFiles puts the parts in dir into an agent's folder, for a session that works in cwd. old is what this machine
// has of the conversation. Of that, what the parts lack is kept under another name.
func placeFiles(format archive.Filed, dir, home string, old map[string]stored, conversation, cwd string) error {
	return eachFile(dir, func(name string) error {
		placed := format.Placed(name, conversation, cwd)
		if placed == "" {
			return nil
		}
		from, to := filepath.Join(dir, name), filepath.Join(home, placed)
		earlier := []string{to}
		if other, found := old[name]; found && !other.home.contained {
			earlier = append(earlier, filepath.Join(other.home.Dir, other.name))
		}
		// A fork brings the files of its source, which may have gone on here, and must stay as they are.
		if _, err := os.Stat(to); err == nil && filepath.Ext(to) == ".jsonl" && !strings.Contains(name, conversation) &&
			!begins(from, to) {
			return nil
		}
		for _, path := range earlier {
			var err error
			if !begins(from, path) {
				err = os.Rename(path, fmt.Sprint(path, ".before-move-", time.Now().UnixMilli()))
			} else if path != to {
				err = os.Remove(path)
			}
			if err != nil && !errors.Is(err, os.ErrNotExist) {
				return err
			}
		}
		return copyFile(from, to)
	})
}

// begins reports whether one file starts with all of another.
func begins(path, start string) bool {
	info, err := os.Stat(start)
	sum := func(path string) []byte {
		file, err := os.Open(path)
		if err != nil {
			return nil
		}
		defer file.Close()
		hash := sha256.New()
		if _, err := io.CopyN(hash, file, info.Size()); err != nil {
			return nil
		}
		return hash.Sum(nil)
	}
	if err != nil {
		return false
	}
	whole := sum(path)
	return whole != nil && bytes.Equal(whole, sum(start))
}

// copyFile replaces the target whole or not at all.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	_ = os.MkdirAll(filepath.Dir(to), 0o700) // Creating reports it.
	target, err := os.CreateTemp(filepath.Dir(to), ".copy-")
	if err != nil {
		return err
	}
	defer os.Remove(target.Name())
	_, err = io.Copy(target, source)
	if err = errors.Join(err, target.Sync(), target.Close()); err != nil {
		return err
	}
	return os.Rename(target.Name(), to)
}
