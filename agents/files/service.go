// Package files shows the owner what is in a session's folders, and takes small edits and uploads.
package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/session"
)

// Service serves the files of every session.
type Service struct {
	sessions *session.Manager
	data     string
	changed  func(session string)
	saving   folder.Locks

	mu      sync.Mutex
	indexes map[string]*index // by folder
}

// New returns the service. data is perch's own folder, which stays closed to a session that merely contains it.
// changed is called after each write.
func New(sessions *session.Manager, data string, changed func(session string)) *Service {
	if resolved, err := filepath.EvalSymlinks(data); err == nil {
		data = resolved
	}
	return &Service{sessions: sessions, data: data, changed: changed, indexes: map[string]*index{}}
}

// scope is what one session may reach.
type scope struct {
	// folders have their symlinks resolved. The first is the working folder.
	folders []string
	data    string
}

func (s *Service) scope(ctx context.Context, id string) (scope, error) {
	state, err := s.sessions.Get(ctx, id)
	if err != nil {
		return scope{}, err
	}
	reach := scope{data: s.data}
	for i, dir := range state.Spec.Folders() {
		resolved, err := filepath.EvalSymlinks(dir)
		if err == nil {
			reach.folders = append(reach.folders, resolved)
		} else if i == 0 {
			return scope{}, agents.Problemf(agents.CodeBadFolder, "The session's folder %s cannot be opened.", dir).
				WithRemedy("It may have been moved or deleted. Put it back, or start a session in another folder.")
		}
	}
	return reach, nil
}

// place is a path inside a scope, with no symlink left in it. It need not exist.
type place struct {
	dir, rel string
	// shown is relative in the working folder, and absolute in any other.
	shown string
}

func (p place) full() string { return filepath.Join(p.dir, p.rel) }

func (c scope) locate(path string) (place, error) {
	dir, rel, inside := folder.Locate(c.folders, folder.ExpandHome(path, os.Getenv("HOME")))
	if !inside {
		return place{}, agents.Problemf(agents.CodeNotFound, "%s does not lead into this session's folders.", path).
			WithRemedy("If it lies elsewhere, add its folder in the session's details.")
	}
	found := place{dir, rel, c.show(dir, rel)}
	if folder.IsOwnData(dir, rel, c.data) {
		return place{}, agents.Problemf(agents.CodeNotFound, "%s is part of perch's own data, which holds its keys.",
			path).
			WithRemedy("Open it on the machine itself.")
	}
	return found, nil
}

func (c scope) show(dir, rel string) string {
	if dir == c.folders[0] {
		return rel
	}
	return filepath.Join(dir, rel)
}

// repeats reports whether a file that was listed under dir belongs to an earlier folder, as where dir lies above that.
func (c scope) repeats(dir, rel string) bool {
	return slices.ContainsFunc(c.folders[:slices.Index(c.folders, dir)], func(earlier string) bool {
		return folder.Within(filepath.Join(dir, rel), earlier)
	})
}

// open opens a regular file or a folder. A symlink that has appeared since locate cannot lead it out.
func (p place) open() (*os.File, fs.FileInfo, error) {
	root, err := os.OpenRoot(p.dir)
	if err != nil {
		return nil, nil, p.explain(err)
	}
	defer root.Close()
	f, info, err := openIn(root, p.rel)
	return f, info, p.explain(err)
}

// openFile refuses a folder.
func (p place) openFile() (*os.File, fs.FileInfo, error) {
	f, info, err := p.open()
	if err == nil && info.IsDir() {
		f.Close()
		return nil, nil, agents.Problemf(agents.CodeInvalid, "%s is a folder.", p.shown).
			WithRemedy("Name a file in it.")
	}
	return f, info, err
}

var errSpecial = errors.New("it is a pipe, a socket, a device or a link")

func openIn(root *os.Root, name string) (*os.File, fs.FileInfo, error) {
	// Merely opening a pipe would wake its writer.
	if info, err := root.Lstat(name); err == nil && !ordinary(info) {
		return nil, nil, errSpecial
	}
	f, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err == nil && !ordinary(info) {
		err = errSpecial
	}
	if err != nil {
		f.Close()
		return nil, nil, err
	}
	return f, info, nil
}

func ordinary(info fs.FileInfo) bool { return info.Mode().IsRegular() || info.IsDir() }

// explain words an error of the file system.
func (p place) explain(err error) error {
	if _, worded := errors.AsType[*agents.Problem](err); worded || err == nil {
		return err
	}
	if cause, ok := errors.AsType[syscall.Errno](err); ok {
		err = cause
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return agents.Problemf(agents.CodeNotFound, "There is no %s in this session's folders.", p.shown).
			WithRemedy("It may have been moved or deleted. Search for its name.")
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return agents.Problemf(agents.CodeDiskFull, "The disk that holds %s is full, so nothing was changed.", p.shown).
			WithRemedy("Free some space and try again.")
	}
	return agents.Problemf(agents.CodeInvalid, "%s cannot be used: %s.", p.shown, strings.TrimSuffix(err.Error(), ".")).
		WithRemedy("Check its name, its kind and its permissions on the machine.")
}
