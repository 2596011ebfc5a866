package comments

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"perch/agents"
	"perch/agents/folder"
	"perch/store"
)

// markSize is the length of a line's hash.
const markSize = 8

// file is a file as it is now.
type file struct {
	lines   []string // without their ends
	marks   []string // a hash of each
	version string   // empty if it is absent
	err     error
}

// read takes a path that does not exist as an absent file.
func read(spec agents.Spec, data, path string) (f file) {
	content, err := contentOf(spec, data, path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return file{}
	} else if err != nil {
		return file{err: err}
	}
	for line := range strings.Lines(string(content)) {
		line = plain(line)
		f.lines, f.marks = append(f.lines, line), append(f.marks, markOf(line))
	}
	f.version = store.Hash([]byte(strings.Join(f.marks, "")))
	return f
}

// plain is a line as it comes back from a client: without its end, and with each stray byte replaced.
func plain(line string) string { return string([]rune(strings.TrimRight(line, "\r\n"))) }

func markOf(line string) string {
	sum := sha256.Sum256([]byte(line))
	return base64.RawStdEncoding.EncodeToString(sum[:markSize/4*3])
}

func splitMarks(joined string) (marks []string) {
	for ; len(joined) >= markSize; joined = joined[markSize:] {
		marks = append(marks, joined[:markSize])
	}
	return marks
}

func contentOf(spec agents.Spec, data, path string) ([]byte, error) {
	refuse := func(code, cause string) error {
		return agents.Problemf(code, "%s %s.", path, cause).WithRemedy("Write about it in a prompt instead.")
	}
	dir, name, ok := folder.Locate(spec.Folders(), path)
	if !ok || folder.IsOwnData(dir, name, data) {
		return nil, refuse(agents.CodeNotFound, "is not in this session's folders")
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	// Without O_NONBLOCK, opening a named pipe waits for a writer.
	f, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrPermission) {
		return nil, refuse(agents.CodeInvalid, "may not be read")
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, refuse(agents.CodeInvalid, "is not an ordinary file")
	}
	content, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if len(content) > maxFileBytes || bytes.Count(content, []byte("\n")) > maxFileLines {
		return nil, refuse(agents.CodeTooLarge, "is over 10 MiB or 200,000 lines")
	}
	return content, err
}

// nameOf is a path as a diff gives it.
func nameOf(spec agents.Spec, path string) string {
	if rel, within := folder.Relative(path, spec.Dir); filepath.IsAbs(path) && within {
		return rel
	}
	return filepath.Clean(path)
}

// shortened keeps the beginning and the end of many lines.
func shortened(lines []string) []string {
	kept := []string{}
	for i, line := range lines {
		switch {
		case len(lines) <= maxQuoted || i < maxQuoted/2 || i >= len(lines)-maxQuoted/2:
			kept = append(kept, agents.Shorten(line, maxLineRunes))
		case i == maxQuoted/2:
			kept = append(kept, "…")
		}
	}
	return kept
}
