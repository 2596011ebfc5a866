package archive

import (
	"bufio"
	"bytes"
	"errors"
	"hash/crc32"
	"io"
)

const (
	// MaxLine is the longest line that is read. A longer one is passed over.
	MaxLine = 24 << 20
	block   = 256 << 10
	sealed  = 256
)

// Forward calls each for the whole lines from an offset on, until it returns false, and gives the offset after the last
// line that it took. A torn last line is left for the next time. A line is valid only during the call.
func Forward(file io.ReaderAt, from int64, each func(at int64, line []byte) bool) (next int64, err error) {
	reader := bufio.NewReaderSize(io.NewSectionReader(file, from, 1<<62), 64<<10)
	for next = from; ; {
		line, err := reader.ReadSlice('\n')
		size := int64(len(line))
		for errors.Is(err, bufio.ErrBufferFull) {
			line, err = reader.ReadSlice('\n')
			size += int64(len(line))
		}
		if errors.Is(err, io.EOF) {
			return next, nil
		}
		if err == nil && size > int64(len(line)) {
			line, err = span(file, next, next+size)
		}
		if err != nil || len(line) > 0 && !each(next, line) {
			return next, err
		}
		next += size
	}
}

// Backward is Forward from the last whole line that ends by an offset, towards the start. Its result is where that
// last line ends.
func Backward(file io.ReaderAt, until int64, each func(at int64, line []byte) bool) (end int64, err error) {
	buffer := make([]byte, min(block, until))
	lineEnd := int64(-1)
	for high := until; high > 0; {
		low := max(0, high-block)
		chunk := buffer[:high-low]
		if _, err := file.ReadAt(chunk, low); err != nil {
			return end, err
		}
		for rest := len(chunk); rest >= 0; {
			rest = bytes.LastIndexByte(chunk[:rest], '\n')
			if rest < 0 && low > 0 {
				break
			}
			start := low + int64(rest) + 1
			var line []byte
			if lineEnd < 0 {
				end = start
			} else if lineEnd <= high {
				line = chunk[start-low : lineEnd-low]
			} else if line, err = span(file, start, lineEnd); err != nil {
				return end, err
			}
			if lineEnd = start; len(line) > 0 && !each(start, line) {
				return end, nil
			}
		}
		high = low
	}
	return end, nil
}

func span(file io.ReaderAt, from, to int64) ([]byte, error) {
	if to-from > MaxLine {
		return nil, nil
	}
	line := make([]byte, to-from)
	_, err := file.ReadAt(line, from)
	return line, err
}

// Seal is a checksum of the bytes just before an offset. Keep it with the offset: if it differs later, the file has
// shrunk or been rewritten, and must be read from its start.
func Seal(file io.ReaderAt, offset int64) int64 {
	data := make([]byte, min(sealed, offset))
	if _, err := file.ReadAt(data, offset-int64(len(data))); err != nil && offset > 0 {
		return -1
	}
	return int64(crc32.ChecksumIEEE(data))
}
