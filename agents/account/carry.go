package account

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// carry copies a conversation to a folder, if one of the others has a later state of it. A copy keeps the time of its
// source, so the latest is always the one that an agent wrote to last. Nothing is ever deleted.
func carry(pattern, conversation string, others []string, to string) error {
	if pattern == "" || conversation == "" || len(others) == 0 || strings.ContainsAny(conversation, `/\*?[`) {
		return nil
	}
	var from, name string
	var latest time.Time
	for _, dir := range append([]string{to}, others...) {
		names, _ := fs.Glob(os.DirFS(dir), fmt.Sprintf(pattern, conversation))
		for _, found := range names {
			if info, err := os.Stat(filepath.Join(dir, found)); err == nil && info.ModTime().After(latest) {
				from, name, latest = dir, found, info.ModTime()
			}
		}
	}
	if from == "" || from == to {
		return nil
	}
	// Codex begins a file at each rewind, and goes on reading the earlier ones.
	parts, _ := fs.Glob(os.DirFS(from), fmt.Sprintf(pattern, conversation))
	for _, part := range parts {
		if filepath.Base(part) == filepath.Base(name) {
			continue
		}
		if err := copyFile(filepath.Join(from, part), filepath.Join(to, part)); err != nil {
			return err
		}
	}
	// The transcript goes last, so that a copy which is cut short is made again.
	err := fs.WalkDir(os.DirFS(from), strings.TrimSuffix(name, filepath.Ext(name)),
		func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			return copyFile(filepath.Join(from, path), filepath.Join(to, path))
		})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return copyFile(filepath.Join(from, name), filepath.Join(to, name))
}

// copyFile replaces the target whole or not at all.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o700)); err != nil {
		return err
	}
	target, err := os.CreateTemp(filepath.Dir(to), ".copy-")
	if err != nil {
		return err
	}
	defer os.Remove(target.Name())
	_, err = io.Copy(target, source)
	if err = errors.Join(err, target.Sync(), target.Close(),
		os.Chtimes(target.Name(), info.ModTime(), info.ModTime())); err != nil {
		return err
	}
	return os.Rename(target.Name(), to)
}
