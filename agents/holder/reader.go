package holder

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
)

// reader turns a spool into lines.
type reader struct {
	dir       string
	file      *os.File
	fileStart int64
	// offset is the next byte to read, and lineStart the start of the line that it belongs to.
	offset, lineStart int64
	// pieces is the current line so far, unless it is being skipped.
	pieces   [][]byte
	skipping bool
	// gap is set once the spool has lacked bytes that were written to it.
	gap bool
}

// read returns the next whole lines before limit, or none if there are none.
func (r *reader) read(limit int64) ([]Line, error) {
	for r.offset < limit {
		if r.file == nil {
			if err := r.open(limit); err != nil {
				return nil, err
			}
			continue
		}
		chunk := make([]byte, min(limit-r.offset, batchSize))
		n, err := r.file.ReadAt(chunk, r.offset-r.fileStart)
		if errors.Is(err, io.EOF) {
			r.close()
		} else if err != nil {
			return nil, err
		}
		if lines := r.split(chunk[:n]); len(lines) > 0 {
			return lines, nil
		}
	}
	return nil, nil
}

// open opens the segment that holds the offset. If none does, it skips to the next one, or to limit.
func (r *reader) open(limit int64) error {
	segments, err := listSegments(r.dir)
	if err != nil {
		return err
	}
	next := segment{start: limit}
	if i := slices.IndexFunc(segments, func(s segment) bool { return s.start+s.size > r.offset }); i >= 0 {
		next = segments[i]
	}
	if next.start > r.offset {
		// The holder itself leaves out the rest of a line that is too long.
		r.gap = r.gap || r.offset-r.lineStart < maxLine
		r.offset, r.pieces, r.skipping = min(next.start, limit), nil, true
		return nil
	}
	r.fileStart = next.start
	if r.file, err = os.Open(segmentPath(r.dir, next.start)); errors.Is(err, fs.ErrNotExist) {
		return nil // Released since the listing.
	}
	return err
}

func (r *reader) close() {
	if r.file != nil {
		r.file.Close()
		r.file = nil
	}
}

func (r *reader) split(chunk []byte) []Line {
	lines := make([]Line, 0, bytes.Count(chunk, []byte{'\n'}))
	for len(chunk) > 0 {
		piece, rest, whole := bytes.Cut(chunk, []byte{'\n'})
		r.offset += int64(len(piece))
		if r.offset-r.lineStart > maxLine+int64(len("\r")) {
			r.pieces, r.skipping = nil, true
		}
		if whole {
			lines = append(lines, r.endLine(piece, r.offset+1))
		} else if !r.skipping {
			r.pieces = append(r.pieces, piece)
		}
		chunk = rest
	}
	return lines
}

// endLine completes the current line with its last piece. The next line starts at end.
func (r *reader) endLine(data []byte, end int64) Line {
	if len(r.pieces) > 0 {
		data = slices.Concat(append(r.pieces, data)...)
	}
	line := Line{Data: slices.Clip(bytes.TrimSuffix(data, []byte{'\r'})), End: end}
	if r.skipping || len(line.Data) > maxLine {
		line.Data, line.Skipped = nil, r.offset-r.lineStart
	}
	r.offset, r.lineStart, r.pieces, r.skipping = end, end, nil, false
	return line
}

// torn returns the last line of a finished spool if it has no line end.
func (r *reader) torn() []Line {
	if r.offset == r.lineStart {
		return nil
	}
	return []Line{r.endLine(nil, r.offset)}
}

// listSegments returns a spool's segments in order.
func listSegments(dir string) ([]segment, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var segments []segment
	for _, entry := range entries {
		var start int64
		if _, err := fmt.Sscanf(entry.Name(), segmentFormat, &start); err != nil {
			continue
		}
		info, err := entry.Info()
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		segments = append(segments, segment{start, info.Size()})
	}
	return segments, nil
}

// spoolEnd returns the offset at which a finished spool ends.
func spoolEnd(dir string) (int64, error) {
	segments, err := listSegments(dir)
	if len(segments) == 0 {
		return 0, err
	}
	last := segments[len(segments)-1]
	return last.start + last.size, nil
}
