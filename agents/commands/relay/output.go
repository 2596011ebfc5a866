package relay

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const (
	// HeadSize is how much of the beginning of the output is always kept.
	HeadSize = 256 << 10
	// The rest is kept in parts, of which only the newest stay.
	partSize  = 4 << 20
	keptParts = 16
	// A part is named after the offset of its first byte.
	partFormat = "text.%016x"
)

func partPath(dir string, start int64) string {
	return filepath.Join(dir, fmt.Sprintf(partFormat, start))
}

// writer keeps the beginning and the end of what is written to it. It never fails, so that a full disk costs output
// and not the command.
type writer struct {
	dir   string
	grown chan struct{}

	file        *os.File
	offset, end int64 // of the next byte, and of the open part
	parts       []string
}

func (w *writer) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		if w.file == nil {
			w.open()
		}
		piece := rest[:min(int64(len(rest)), w.end-w.offset)]
		n, err := w.file.Write(piece) // A nil file fails too.
		if n == 0 && w.file != nil {
			w.dropIfEmpty()
		}
		w.offset, rest = w.offset+int64(len(piece)), rest[len(piece):]
		if err != nil || w.offset == w.end {
			w.file.Close()
			w.file = nil
		}
	}
	select {
	case w.grown <- struct{}{}:
	default:
	}
	return len(p), nil
}

func (w *writer) open() {
	if len(w.parts) > keptParts {
		os.Remove(w.parts[0])
		w.parts = w.parts[1:]
	}
	path := partPath(w.dir, w.offset)
	w.file, _ = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	w.end = w.offset + partSize
	if w.offset == 0 {
		w.end = HeadSize
	} else if w.file != nil {
		w.parts = append(w.parts, path)
	}
}

// dropIfEmpty keeps the failed writes of a full disk from pushing out the parts that hold something.
func (w *writer) dropIfEmpty() {
	if info, err := w.file.Stat(); err == nil && info.Size() == 0 {
		os.Remove(w.file.Name())
		w.parts = slices.DeleteFunc(w.parts, func(path string) bool { return path == w.file.Name() })
	}
}

type part struct{ start, end int64 }

// Output is the output in a folder, as far as it had come when it was opened.
type Output struct {
	// Size counts what was left out too.
	Size  int64
	dir   string
	parts []part
}

// Open looks at the output in a folder. A missing folder has none.
func Open(dir string) (Output, error) {
	o := Output{dir: dir}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return o, err
	}
	for _, entry := range entries {
		var start int64
		if _, err := fmt.Sscanf(entry.Name(), partFormat, &start); err != nil {
			continue
		}
		info, err := entry.Info()
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return o, err
		}
		o.Size = start + info.Size()
		o.parts = append(o.parts, part{start, o.Size})
	}
	return o, nil
}

// Read returns up to limit bytes in a row. They start at from, or else at the next offset that is kept.
func (o Output) Read(from, limit int64) (start int64, data []byte, err error) {
	start = o.Size
	for _, p := range o.parts {
		if p.end <= from {
			continue
		}
		if int64(len(data)) == limit || len(data) > 0 && p.start != start+int64(len(data)) {
			break
		}
		at := max(from, p.start)
		piece, err := o.readPart(p, at, min(p.end-at, limit-int64(len(data))))
		if err != nil {
			return 0, nil, err
		}
		if len(data) == 0 && len(piece) > 0 {
			start = at
		}
		data = append(data, piece...)
	}
	return start, data, nil
}

// readPart gives nothing of a part that has been deleted since the listing.
func (o Output) readPart(p part, at, size int64) ([]byte, error) {
	file, err := os.Open(partPath(o.dir, p.start))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	piece := make([]byte, size)
	n, err := file.ReadAt(piece, at-p.start)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return piece[:n], err
}
