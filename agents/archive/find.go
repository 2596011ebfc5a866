// Package archive finds the conversations that agents have stored, and reads them. It never writes to them.
package archive

import (
	"database/sql"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	_ "github.com/mattn/go-sqlite3" // OpenCode's format

	"perch/agents"
)

// Place is one account's folder.
type Place struct {
	Agent   string
	Account string // empty for the default account
	Home    agents.Home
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

// Database is the path of the database that all of the agent's accounts share, if it keeps one.
func (p Place) Database() string { return agents.Getenv(p.Home.Env, "OPENCODE_DB") }

// OpenDatabase opens an agent's database for reading. It must exist.
func OpenDatabase(path string) (*sql.DB, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	dsn := url.URL{Scheme: "file", Path: path, RawQuery: "mode=ro&_busy_timeout=5000"}
	return sql.Open("sqlite3", dsn.String())
}
