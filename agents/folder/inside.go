package folder

import (
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"perch/agents"
)

// Locate finds the folder that holds a path once symlinks are resolved. The path need not exist yet. A relative one
// starts at the first folder.
func Locate(folders []string, path string) (root, rel string, ok bool) {
	if !filepath.IsAbs(path) {
		path = folders[0] + "/" + path
	}
	resolved, ok := resolve(path)
	if !ok {
		return "", "", false
	}
	for _, dir := range folders {
		root, err := filepath.EvalSymlinks(dir)
		if err != nil {
			continue
		}
		if rel, err := filepath.Rel(root, resolved); err == nil && filepath.IsLocal(rel) {
			return root, rel, true
		}
	}
	return "", "", false
}

// resolve follows the symlinks of the part of a path that exists. It never cleans the path first, since link/.. is not
// the folder that holds link. A dangling link has no answer: writing to it would create its target.
func resolve(path string) (string, bool) {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		return resolved, true
	}
	path = strings.TrimRight(path, "/")
	parent, name := filepath.Split(path)
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) || name == ".." || parent == "" {
		return "", false
	}
	resolved, ok := resolve(parent)
	return filepath.Join(resolved, name), ok
}

// RasterType names the format of a picture that cannot carry script.
func RasterType(data []byte) (mediaType string, ok bool) {
	switch mediaType = http.DetectContentType(data); mediaType {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return mediaType, true
	}
	return mediaType, false
}

// Image reads a raster image from inside the folders.
func Image(folders []string, path string) ([]byte, error) {
	missing := &agents.Problem{Code: agents.CodeNotFound, Detail: "There is no such picture in this session's folders.",
		Remedy: "Only PNG, JPEG, GIF and WebP files inside those folders are shown."}
	dir, rel, ok := Locate(folders, path)
	if !ok {
		return nil, missing
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, missing
	}
	defer root.Close()
	// Without O_NONBLOCK, opening a named pipe waits for a writer.
	f, err := root.OpenFile(rel, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, missing
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, missing
	}
	if info.Size() > agents.MaxUploadBytes {
		return nil, &agents.Problem{
			Code: agents.CodeTooLarge, Detail: "The picture is over 25 MiB.", Remedy: "Ask for a smaller copy.",
		}
	}
	data, err := io.ReadAll(io.LimitReader(f, agents.MaxUploadBytes))
	if _, ok := RasterType(data); err != nil || !ok {
		return nil, missing
	}
	return data, nil
}
