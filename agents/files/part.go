package files

import (
	"bytes"
	"context"
	"errors"
	"io"
	"unicode/utf8"
)

const (
	partSize = 256 << 10
	// maxCounted is how far lines are counted unasked. The end of a larger file is shown without reading the rest.
	maxCounted = 16 << 20
	// linesAbove is how many lines are shown before one that is asked for.
	linesAbove = 50
)

// FilePart is a run of whole lines, unless a line is longer than a part.
type FilePart struct {
	From      int64 `json:"from"`
	To        int64 `json:"to" doc:"The byte after its last."`
	FirstLine int64 `json:"first_line,omitempty" doc:"Absent far into a file, unless a line was asked for."`
}

func readPart(ctx context.Context, f io.ReaderAt, size int64, in *ViewRequest) (*FilePart, []byte, error) {
	var part FilePart
	var data []byte
	var err error
	switch {
	case in.Line > 0:
		if part.From, part.FirstLine, err = seekAbove(ctx, f, size, in.Line); err == nil {
			data, err = readOn(f, part.From, size)
		}
	case in.From > 0 && in.From < size:
		part.From = in.From
		data, err = readOn(f, part.From, size)
	case in.Before > 0:
		part.From, data, err = readBack(f, min(in.Before, size))
	default:
		part.From, data, err = readBack(f, size)
	}
	if err == nil && part.FirstLine == 0 && part.From <= maxCounted {
		part.FirstLine = 1
		err = scan(ctx, f, part.From, func(_ int64, chunk []byte) bool {
			part.FirstLine += int64(bytes.Count(chunk, newline))
			return true
		})
	}
	part.To = part.From + int64(len(data))
	return &part, data, err
}

var newline = []byte("\n")

func readOn(f io.ReaderAt, from, size int64) ([]byte, error) {
	data, err := readAt(f, from, min(partSize+1, size-from))
	if len(data) <= partSize {
		return data, err
	}
	end := bytes.LastIndexByte(data[:partSize], '\n') + 1
	if end < partSize/2 {
		end = partSize
		for end > partSize-utf8.UTFMax && !utf8.RuneStart(data[end]) {
			end--
		}
	}
	return data[:end], err
}

func readBack(f io.ReaderAt, end int64) (from int64, data []byte, err error) {
	from = max(0, end-partSize)
	data, err = readAt(f, from, end-from)
	if from == 0 {
		return from, data, err
	}
	start := bytes.IndexByte(data, '\n') + 1
	if start == 0 || start > partSize/2 {
		start = 0
		for start < min(len(data), utf8.UTFMax) && !utf8.RuneStart(data[start]) {
			start++
		}
	}
	return from + int64(start), data[start:], err
}

// seekAbove finds the start of a line a little above the wanted one, or above the last if there are fewer.
func seekAbove(ctx context.Context, f io.ReaderAt, size, wanted int64) (from, line int64, err error) {
	var starts [linesAbove]int64 // of the latest lines, each at its number modulo the length
	line = 1
	err = scan(ctx, f, size, func(offset int64, chunk []byte) bool {
		for line < wanted {
			end := bytes.IndexByte(chunk, '\n') + 1
			if end == 0 {
				return true
			}
			line, offset, chunk = line+1, offset+int64(end), chunk[end:]
			starts[line%linesAbove] = offset
		}
		return false
	})
	first := max(1, line-linesAbove+1)
	for starts[line%linesAbove]-starts[first%linesAbove] > partSize/4 {
		first++
	}
	return starts[first%linesAbove], first, err
}

// scan passes the bytes before end through one buffer, for as long as visit wants more.
func scan(ctx context.Context, f io.ReaderAt, end int64, visit func(offset int64, chunk []byte) bool) error {
	buffer := make([]byte, partSize)
	for offset := int64(0); offset < end && ctx.Err() == nil; offset += partSize {
		n, err := f.ReadAt(buffer[:min(partSize, end-offset)], offset)
		if !visit(offset, buffer[:n]) || errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
