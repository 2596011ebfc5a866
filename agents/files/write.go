package files

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode"

	"perch/agents"
	"perch/agents/feature"
)

// CodeChanged refuses an edit of a file that is no longer as it was read.
const CodeChanged = "file_changed"

// SaveRequest is the request of Save.
type SaveRequest struct {
	feature.InSession
	Body FileEdit
}

// FileEdit is the whole new text of a file.
type FileEdit struct {
	Path    string `json:"path" maxLength:"4096"`
	Version string `json:"version" maxLength:"100" doc:"The version that was read."`
	Text    string `json:"text" doc:"It gets the file's byte order mark, and its line ends unless those are mixed."`
}

// UploadRequest is the request of Upload.
type UploadRequest struct {
	feature.InSession
	Folder  string `query:"folder" maxLength:"4096" doc:"By default the working folder."`
	Name    string `query:"name" required:"true" maxLength:"255" doc:"If it is taken, a number is added."`
	RawBody []byte `contentType:"application/octet-stream"`
}

// SavedFile is a file that has been written.
type SavedFile struct {
	Path    string `json:"path"`
	Version string `json:"version"`
}

// FileSaved is committed just before a person's edit or upload is written, so that undo never takes it for the agent's.
type FileSaved struct {
	Path string `json:"path" doc:"Absolute, with symlinks resolved."`
}

func (*FileSaved) Kind() string { return "file_saved" }

func (s *Service) announce(ctx context.Context, id, path string) error {
	_, err := s.sessions.Record(ctx, feature.Keyed{}.Caller(ctx), id, &FileSaved{path}, nil)
	return err
}

// locateToWrite refuses a session whose files have gone to another machine, or are on their way.
func (s *Service) locateToWrite(ctx context.Context, id, path string) (scope, place, error) {
	state, err := s.sessions.Get(ctx, id)
	if err = cmp.Or(err, state.Sealed()); err != nil {
		return scope{}, place{}, err
	}
	return s.locate(ctx, id, path)
}

func (s *Service) save(ctx context.Context, in *SaveRequest) (SavedFile, error) {
	_, at, err := s.locateToWrite(ctx, in.ID, in.Body.Path)
	if err != nil {
		return SavedFile{}, err
	}
	release, err := s.saving.Take(ctx, at.full())
	if err != nil {
		return SavedFile{}, err
	}
	defer release()
	old, info, err := at.readSmall()
	if err != nil {
		return SavedFile{}, err
	}
	text := decode(old, true)
	data := text.encode(in.Body.Text)
	saved := SavedFile{at.shown, versionOf(data)}
	switch why := whyReadOnly(info, old, text); {
	case why != "":
		return SavedFile{}, agents.Problemf(agents.CodeUnsupported, "%s cannot be edited here. %s", at.shown, why).
			WithRemedy("Ask the agent, or use an editor on the machine.")
	case bytes.Equal(data, old):
		return saved, nil
	case versionOf(old) != in.Body.Version:
		return SavedFile{}, errChanged(at)
	case len(data) > maxWhole:
		return SavedFile{}, agents.Problemf(agents.CodeTooLarge, "The new text is over 1 MiB.").
			WithRemedy("Shorten it, or upload it as a file.")
	}
	if err := s.announce(ctx, in.ID, at.full()); err != nil {
		return SavedFile{}, err
	}
	defer s.changed(in.ID)
	return saved, at.replace(old, data, info)
}

func errChanged(at place) error {
	return &feature.StatusError{Status: http.StatusConflict, Problem: *agents.Problemf(CodeChanged,
		"%s has changed since you opened it, so nothing was saved.", at.shown).
		WithRemedy("Copy what you wrote, and edit the file as it is now.")}
}

// readSmall reads enough to tell that a file is too large to edit.
func (p place) readSmall() ([]byte, fs.FileInfo, error) {
	f, info, err := p.openFile()
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	data, err := readAt(f, 0, min(info.Size(), maxWhole)+1)
	return data, info, p.explain(err)
}

// replace renames a finished copy into place, so that neither a crash nor a full disk leaves half a file.
func (p place) replace(old, data []byte, like fs.FileInfo) error {
	root, err := os.OpenRoot(p.dir)
	if err != nil {
		return p.explain(err)
	}
	defer root.Close()
	draft := filepath.Join(filepath.Dir(p.rel), ".perch-"+rand.Text())
	if err := create(root, draft, data, like); err != nil {
		return p.explain(err)
	}
	defer func() { _ = root.Remove(draft) }() // It is gone if all went well.
	// Writing takes long enough for an agent to get in between.
	now, _, err := p.readSmall()
	if err != nil {
		return err
	}
	if !bytes.Equal(now, old) {
		return errChanged(p)
	}
	return p.explain(root.Rename(draft, p.rel))
}

// create writes a new file, or leaves none. It gets the mode and owner of like, unless that is nil.
func create(root *os.Root, name string, data []byte, like fs.FileInfo) error {
	mode := fs.FileMode(0o666)
	if like != nil {
		mode = 0o600
	}
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err == nil && like != nil {
		owner := like.Sys().(*syscall.Stat_t)
		// Only root may give a file away, so another user's file is refused here.
		if err = f.Chown(int(owner.Uid), int(owner.Gid)); err == nil {
			err = f.Chmod(like.Mode())
		}
	}
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		_ = root.Remove(name) // The first error is the one to report.
	}
	return err
}

func (s *Service) upload(ctx context.Context, in *UploadRequest) (SavedFile, error) {
	name := strings.TrimSpace(in.Name)
	if name == "" || name == "." || name == ".." || strings.Contains(name, "/") ||
		strings.ContainsFunc(name, unicode.IsControl) {
		return SavedFile{}, agents.Problemf(agents.CodeInvalid, "%q is not a file's name.", in.Name).
			WithRemedy("Give a name with no slash, and the folder apart from it.")
	}
	if err := agents.CheckUpload(in.RawBody); err != nil {
		return SavedFile{}, err
	}
	reach, at, err := s.locateToWrite(ctx, in.ID, in.Folder)
	if err != nil {
		return SavedFile{}, err
	}
	root, err := os.OpenRoot(at.dir)
	if err != nil {
		return SavedFile{}, at.explain(err)
	}
	defer root.Close()
	defer s.changed(in.ID)
	for n := 1; ; n++ {
		rel := filepath.Join(at.rel, numbered(name, n))
		if _, err := root.Lstat(rel); err == nil {
			continue
		}
		if err := s.announce(ctx, in.ID, filepath.Join(at.dir, rel)); err != nil {
			return SavedFile{}, err
		}
		if err := create(root, rel, in.RawBody, nil); !errors.Is(err, fs.ErrExist) {
			return SavedFile{reach.show(at.dir, rel), versionOf(in.RawBody)}, at.explain(err)
		}
	}
}

// numbered makes photo-2.png of photo.png, and .env-2 of .env.
func numbered(name string, n int) string {
	if n == 1 {
		return name
	}
	end := strings.LastIndexByte(name, '.')
	if end <= 0 {
		end = len(name)
	}
	return fmt.Sprintf("%s-%d%s", name[:end], n, name[end:])
}
