package holder

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

// A spool is a series of segments, each named after the stdout offset of its first byte.
const segmentFormat = "out.%016x"

func segmentPath(dir string, start int64) string {
	return filepath.Join(dir, fmt.Sprintf(segmentFormat, start))
}

type segment struct{ start, size int64 }

// spool is the holder's side of the spool. One goroutine appends; any may release.
type spool struct {
	dir string
	// grown is told the offset up to which the spool can be read.
	grown func(offset int64)

	file *os.File
	// offset counts all of stdout, and lineLength the part of it after the last line end.
	offset, lineLength int64
	// skipping says that the current line is too long to deliver. Its rest becomes a gap between two segments, so no
	// single line can fill the spool.
	skipping bool

	freed    bell
	mu       sync.Mutex
	segments []segment
	size     int64
}

// append stores p, waiting for disk space until ctx ends. It returns what it has not stored.
func (s *spool) append(ctx context.Context, p []byte) (rest []byte) {
	if s.lineLength > maxLine+int64(len("\r")) {
		s.skipping = true
	}
	if s.skipping {
		end := bytes.IndexByte(p, '\n')
		if end < 0 {
			s.offset += int64(len(p))
			return nil
		}
		s.offset += int64(end)
		s.skipping, s.lineLength, p = false, 0, p[end:]
		s.closeSegment()
	}
	await(ctx, func() bool {
		p = p[s.write(p):]
		return len(p) == 0
	})
	return p
}

// write stores as much of p as the disk takes.
func (s *spool) write(p []byte) int {
	if s.file == nil && s.openSegment() != nil {
		return 0
	}
	n, _ := writeQuickly(s.file, p)
	if n == 0 {
		return 0
	}
	s.offset += int64(n)
	s.lineLength += int64(n)
	if end := bytes.LastIndexByte(p[:n], '\n'); end >= 0 {
		s.lineLength = int64(n - end - 1)
	}
	s.mu.Lock()
	last := &s.segments[len(s.segments)-1]
	last.size += int64(n)
	s.size += int64(n)
	complete := last.size >= segmentSize
	s.mu.Unlock()
	if complete {
		s.closeSegment()
	}
	s.grown(s.offset)
	return n
}

func (s *spool) openSegment() error {
	file, err := os.OpenFile(segmentPath(s.dir, s.offset), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	s.file = file
	s.mu.Lock()
	defer s.mu.Unlock()
	s.segments = append(s.segments, segment{start: s.offset})
	return nil
}

func (s *spool) closeSegment() {
	if s.file != nil {
		s.file.Close()
		s.file = nil
	}
}

// finish records the length of an overlong last line, with an empty segment at its end.
func (s *spool) finish() {
	s.closeSegment()
	if s.skipping && s.openSegment() == nil {
		s.closeSegment()
	}
}

// awaitRoom returns when the spool is below its bound or ctx has ended.
func (s *spool) awaitRoom(ctx context.Context) {
	for s.full() {
		select {
		case <-s.freed:
		case <-ctx.Done():
			return
		}
	}
}

func (s *spool) full() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.size >= maxSpool
}

// release deletes the segments that end at or before offset, except one that may still grow.
func (s *spool) release(offset int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.segments) > 0 {
		first := s.segments[0]
		if first.start+first.size > offset || len(s.segments) == 1 && first.size < segmentSize {
			return
		}
		os.Remove(segmentPath(s.dir, first.start))
		s.size -= first.size
		s.segments = s.segments[1:]
		s.freed.ring()
	}
}
