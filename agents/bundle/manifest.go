// Package bundle is the format in which a session travels: a tar file under gzip, which docs/reference/bundles.md
// describes. A bundle is whole, or adds to an earlier one. Unpacking one only writes ordinary files into one folder.
package bundle

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"perch/agents"
)

// Format is the version that this perch writes, and the newest that it reads.
const Format = 1

// The names in a bundle. Those that end in a slash are folders.
const (
	Log           = "log.jsonl"
	Blobs         = "blobs/"
	Uploads       = "uploads/"
	Settings      = "settings/"
	Conversations = "conversations/"
	History       = "history.pack"
	Staged        = "staged.patch"
	Files         = "files/"
	Links         = "links/" // each holds a symlink's target

	formatName   = "perch-bundle"
	manifestName = "manifest.json"
	digestName   = "sha256"
)

// CodeBad is the code of every reason why a bundle cannot be read.
const CodeBad = "bad_bundle"

// Manifest describes the session. It comes last, once all else is known.
type Manifest struct {
	// Version names this state, and Base the one that the bundle adds to, if any.
	Version string `json:"version"`
	Base    string `json:"base,omitempty"`
	// Removed are the names that Base has and this has not.
	Removed []string `json:"removed,omitempty"`

	ID      string          `json:"id"`
	Details agents.Details  `json:"details"`
	Created time.Time       `json:"created_at"`
	Active  time.Time       `json:"active_at"`
	Queue   []agents.Prompt `json:"queue,omitempty"`
	// Epoch and Seq say how far the log goes in its source's database, and LastTurn is the last that has started.
	Epoch    string `json:"epoch"`
	Seq      int64  `json:"seq"`
	LastTurn int64  `json:"last_turn"`

	Checkpoint
}

// Checkpoint is the agent's memory and the files, as they were after one turn. The log may go further.
type Checkpoint struct {
	Turn int64     `json:"turn"`
	At   time.Time `json:"at"`
	// Spec has no account, no added folder, and nothing that is allowed unasked.
	Spec         agents.Spec `json:"spec"`
	Conversation string      `json:"conversation,omitempty"`
	ForkAt       string      `json:"fork_at,omitempty"`
	Notes        []string    `json:"notes,omitempty"`
	Seed         string      `json:"seed,omitempty"`
	Checkout     *Checkout   `json:"checkout,omitempty"` // nil if the files stayed behind
}

// Checkout is a session's repository, or its plain folder.
type Checkout struct {
	Name  string `json:"name"`
	Below string `json:"below,omitempty"` // the session's folder, from the top
	// Deleted are the files that Head has and the folder has not.
	Deleted []string `json:"deleted,omitempty"`
	// State differs whenever Head or an uncommitted file does.
	State string `json:"state"`

	Git      bool   `json:"git,omitempty"`
	Head     string `json:"head,omitempty"` // empty before the first commit
	Branch   string `json:"branch,omitempty"`
	Worktree bool   `json:"worktree,omitempty"`
	// Base is the branch that a worktree merges into, and Fork where it left that.
	Base   string `json:"base,omitempty"`
	Fork   string `json:"fork,omitempty"`
	Remote string `json:"remote,omitempty"`
	// Landmarks are some of the commits before Head, by which a machine knows its own copy of the repository.
	Landmarks []string `json:"landmarks,omitempty"`
	// After are the commits that History leaves out, with all before them.
	After   []string          `json:"after,omitempty"`
	Refs    map[string]string `json:"refs,omitempty"` // the other branches and tags, if History has them
	Shallow []string          `json:"shallow,omitempty"`
}

// ReadManifest reads that of an unpacked bundle.
func ReadManifest(dir string) (m Manifest, err error) {
	data, err := os.ReadFile(filepath.Join(dir, manifestName))
	if err == nil {
		err = json.Unmarshal(data, &m)
	}
	return m, err
}

// Inside reports whether a path stays in its folder, and out of git's own.
func Inside(path string) bool {
	if path == "." || !filepath.IsLocal(path) || filepath.Clean(path) != path || strings.ContainsRune(path, 0) {
		return false
	}
	for part := range strings.SplitSeq(path, "/") {
		if strings.EqualFold(part, ".git") {
			return false
		}
	}
	return true
}

// Each visits the files below one of an unpacked bundle's folders, by their names from there.
func Each(dir, folder string, visit func(name, path string) error) error {
	top := filepath.Join(dir, folder)
	return filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if path == top && os.IsNotExist(err) {
			return nil
		} else if err != nil || entry.IsDir() || path == top {
			return err
		}
		return visit(strings.TrimPrefix(path, top+"/"), path)
	})
}

// Spoil removes an unpacked bundle's manifest, so that nothing takes the rest for one.
func Spoil(dir string) error { return os.RemoveAll(filepath.Join(dir, manifestName)) }
