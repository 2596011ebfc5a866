package logs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Reader reads a data folder's log, whether or not a server is writing it.
type Reader struct {
	path    string
	file    *os.File
	pending []byte
}

// Open returns a reader whose first Next gives all that is kept.
func Open(data string) (*Reader, error) {
	r := &Reader{path: currentFile(data)}
	entries, err := os.ReadDir(filepath.Dir(r.path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf(
			"perch has written no log in %s; start it with `perch serve`, or name its folder with --data", data)
	}
	for _, entry := range entries { // An older file has its time in its name.
		if strings.HasPrefix(entry.Name(), "perch-") {
			// The server may just have removed it.
			content, _ := os.ReadFile(filepath.Join(filepath.Dir(r.path), entry.Name()))
			r.pending = append(r.pending, content...)
		}
	}
	return r, err
}

// Next returns the whole lines that are new, without waiting.
func (r *Reader) Next() ([]string, error) {
	for more := true; more; {
		var err error
		if more, err = r.read(); err != nil {
			return nil, err
		}
	}
	end := bytes.LastIndexByte(r.pending, '\n') + 1
	lines := strings.FieldsFunc(string(r.pending[:end]), func(c rune) bool { return c == '\n' })
	r.pending = bytes.Clone(r.pending[end:])
	return lines, nil
}

// read takes the rest of the open file, and reports whether another has taken its place.
func (r *Reader) read() (replaced bool, err error) {
	if r.file == nil {
		if r.file, err = os.Open(r.path); errors.Is(err, fs.ErrNotExist) {
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
	open, err := r.file.Stat()
	if err != nil {
		return false, err
	}
	named, err := os.Stat(r.path)
	replaced = err == nil && !os.SameFile(open, named)
	content, err := io.ReadAll(r.file)
	r.pending = append(r.pending, content...)
	if replaced {
		r.Close()
	}
	return replaced, err
}

// Close lets go of the open file.
func (r *Reader) Close() {
	r.file.Close()
	r.file = nil
}

// Format words a JSON line for people. A line that a crash cut short stays as it is.
func Format(line string) string {
	var head struct {
		Time       time.Time
		Level, Msg string
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(line), &head) != nil || json.Unmarshal([]byte(line), &fields) != nil {
		return line
	}
	text := fmt.Sprintf("%s %-5s %s", head.Time.Local().Format(time.DateTime), head.Level,
		strings.ReplaceAll(head.Msg, "\n", `\n`))
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if key == "time" || key == "level" || key == "msg" {
			continue
		}
		value := string(fields[key])
		if plain, err := strconv.Unquote(value); err == nil && plain != "" && !strings.ContainsAny(value, ` \=`) {
			value = plain
		}
		text += " " + key + "=" + value
	}
	return text
}
