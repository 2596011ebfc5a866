// Package snapshot watches folders for changes, keeps the content that they replace, and puts it back.
//
// Content is kept in files named by their hash. A Folder holds what is on disk now, and a Record holds hard links to
// what one change needs. So nothing is ever collected: removing a record frees exactly what no other has a link to.
package snapshot

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"perch/store"
)

const (
	maxFileBytes = 10 << 20
	permissions  = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky
)

// Kind is what a path is.
type Kind uint8

// The kinds. Sockets, pipes and devices count as absent.
const (
	Absent Kind = iota
	File
	Link
	Dir
)

// Reasons why a snapshot notes a path without its content.
const (
	Ignored    = "ignored"
	TooLarge   = "over 10 MiB"
	Unreadable = "not readable"
	Repository = "a repository's own data"
)

// State is a path at one moment. The zero value is absent.
type State struct {
	Kind Kind
	Mode fs.FileMode
	// Hash names a file's content or a link's target. For what is left out, it only tells one version from another.
	Hash    string
	LeftOut string
}

// HasContent reports whether Hash names content.
func (s State) HasContent() bool { return s.LeftOut == "" && (s.Kind == File || s.Kind == Link) }

// Change is one path's difference between two moments.
type Change struct {
	Root, Name string // Name is relative to Root, which is one of a session's folders
	From, To   State
	// Apart says why it is not the work of the turn in whose record it is. It is empty if it is.
	Apart string
}

// Path is absolute.
func (c Change) Path() string { return filepath.Join(c.Root, c.Name) }

// stateOf is a path's state short of its content.
func stateOf(info fs.FileInfo) State {
	switch mode := info.Mode(); {
	case mode.IsDir():
		return State{Kind: Dir, Mode: mode & permissions}
	case mode&fs.ModeSymlink != 0:
		return State{Kind: Link}
	case !mode.IsRegular():
		return State{}
	case info.Size() > maxFileBytes:
		return leftOut(State{Kind: File, Mode: mode & permissions}, info, TooLarge)
	}
	return State{Kind: File, Mode: info.Mode() & permissions}
}

func leftOut(s State, info fs.FileInfo, reason string) State {
	s.LeftOut, s.Hash = reason, fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	return s
}

// read returns a path's state and content, and its status after the reading.
func read(root *os.Root, name string) (State, []byte, fs.FileInfo, error) {
	info, err := root.Lstat(name)
	if err != nil {
		return State{}, nil, nil, err
	}
	state := stateOf(info)
	if !state.HasContent() {
		return state, nil, info, nil
	}
	if state.Kind == Link {
		target, err := root.Readlink(name)
		state.Hash = store.Hash([]byte(target))
		return state, []byte(target), info, err
	}
	// Without O_NONBLOCK, a file that has just become a named pipe would wait for a writer.
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrPermission) {
		return leftOut(state, info, Unreadable), nil, info, nil
	} else if err != nil {
		return State{}, nil, nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err == nil {
		info, err = file.Stat()
	}
	if err != nil {
		return State{}, nil, nil, err
	}
	state = stateOf(info)
	if state.HasContent() {
		state.Hash = store.Hash(content)
	}
	return state, content, info, nil
}

// gone reports whether an error means that a path is not there.
func gone(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

// ChangedAt is when a file, its mode or its name last changed. Unlike the time of modification, no program can set it.
func ChangedAt(info fs.FileInfo) time.Time {
	stamp := changeTime(info.Sys().(*syscall.Stat_t))
	return time.Unix(stamp.Unix())
}

// writeWhole makes a file appear whole or not at all.
func writeWhole(path string, write func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), "new-")
	if err != nil {
		return err
	}
	if err = errors.Join(write(file), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// save uses gob, which unlike JSON keeps names that are not UTF-8.
func save(path string, value any) error {
	return writeWhole(path, func(w io.Writer) error { return gob.NewEncoder(w).Encode(value) })
}

func load(path string, into any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return gob.NewDecoder(file).Decode(into)
}

// put stores content in a folder, unless it is there.
func put(dir, hash string, content []byte) error {
	path := filepath.Join(dir, hash)
	if info, err := os.Stat(path); err == nil && info.Size() == int64(len(content)) {
		return nil
	}
	return writeWhole(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
