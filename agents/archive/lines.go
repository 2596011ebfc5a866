package archive

import (
	"bufio"
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"unicode/utf8"
)

const (
	// In a line of more than wholeLine bytes, strings are cut at longString. If maxLine still remain, it is passed
	// over.
	wholeLine  = 2 << 20
	longString = 256 << 10
	maxLine    = 8 << 20
	block      = 32 << 10
	sealed     = 256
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
			lineEnd = start
			if len(line) > 0 && !each(start, line) {
				return end, nil
			}
		}
		high = low
	}
	return end, nil
}

func span(file io.ReaderAt, from, to int64) ([]byte, error) {
	if to-from > wholeLine {
		return abridged(io.NewSectionReader(file, from, to-from))
	}
	line := make([]byte, to-from)
	_, err := file.ReadAt(line, from)
	return line, err
}

// abridged cuts the long strings of a line of JSON, so that its size costs no memory.
func abridged(source io.Reader) (line []byte, err error) {
	buffer := make([]byte, block)
	length, escaped, hex, cut := -1, false, 0, false // length is that of the open string, if there is one
	for len(line) < maxLine {
		n, err := source.Read(buffer)
		rest := buffer[:n]
		if cut && !escaped && n > 0 && rest[n-1] != '\\' && bytes.IndexByte(rest, '"') < 0 {
			rest, hex = nil, 0 // the string that is being left out goes on
		}
		for _, b := range rest {
			switch {
			case length < 0:
				if b == '"' {
					length = 0
				}
			case escaped:
				escaped = false
				if b == 'u' {
					hex = 4
				}
			case b == '"':
				length, cut = -1, false
			case hex > 0:
				hex--
			default:
				length++
				if length > longString && !cut && utf8.RuneStart(b) {
					line, cut = append(line, "… [cut]"...), true
				}
				escaped = b == '\\'
			}
			if !cut {
				line = append(line, b)
			}
		}
		if errors.Is(err, io.EOF) {
			return line, nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, nil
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
