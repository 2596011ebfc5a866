// Package archive finds the conversations that agents have stored, and reads them.
package archive

import (
	"cmp"
	"database/sql"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	_ "github.com/mattn/go-sqlite3" // for OpenDatabase

	"perch/agents"
)

// Place is one account's folder.
type Place struct {
	Agent   string
	Account string // empty for the default account
	Home    agents.Home
	Driver  agents.Driver
}

// File is a transcript as it was when it was found.
type File struct {
	Path     string
	Size     int64
	Modified int64 // Unix nanoseconds
}

// Transcripts lists the place's files for a conversation's id, or for all with "*".
func (p Place) Transcripts(id string) []File {
	if p.Home.Transcripts == "" {
		return nil
	}
	return p.Glob(fmt.Sprintf(p.Home.Transcripts, id))
}

// fileName ends with a conversation's id, and then with the file's own if it has replaced an earlier one.
var fileName = regexp.MustCompile(`([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(_[0-9a-f-]{36})?$`)

// Current picks, for each conversation among one place's files, the file in which it goes on.
func Current(files []File) map[string]File {
	current, parts := map[string]File{}, map[string]string{}
	for _, file := range files {
		id, part := strings.TrimSuffix(filepath.Base(file.Path), ".jsonl"), ""
		if match := fileName.FindStringSubmatch(id); match != nil {
			id, part = match[1], match[2]
		}
		// A file's own id begins with the time at which it was made.
		if cmp.Or(cmp.Compare(part, parts[id]), cmp.Compare(file.Modified, current[id].Modified)) > 0 {
			current[id], parts[id] = file, part
		}
	}
	return current
}

// Glob lists the regular files that match a pattern, which begins at the place's folder.
func (p Place) Glob(pattern string) (files []File) {
	names, _ := fs.Glob(os.DirFS(p.Home.Dir), pattern)
	for _, name := range names {
		path := filepath.Join(p.Home.Dir, name)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, File{path, info.Size(), info.ModTime().UnixNano()})
		}
	}
	return files
}

// OpenDatabase opens an agent's database for reading. It must exist.
func OpenDatabase(path string) (*sql.DB, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	dsn := url.URL{Scheme: "file", Path: path, RawQuery: "mode=ro&_busy_timeout=5000"}
	return sql.Open("sqlite3", dsn.String())
}
