// Package box runs one command under bubblewrap, or under Seatbelt on macOS. The warden, a process outside, starts it,
// is its proxy, and carries its commits and its conversation out. A warden is a child of whatever holds the command, so
// it outlives the server.
package box

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"perch/agents/contain/mirror"
	"perch/agents/folder"
)

// Word, as the first argument, makes the binary a warden, and InitWord the first process inside.
const (
	Word     = "contain"
	InitWord = "contained"
)

// Box is all that a warden is told. It is an argument, which other users can see, so it holds no secret.
type Box struct {
	Sandbox string // the path of bwrap or sandbox-exec
	Session string
	State   string // containment's part of the data folder
	Mounts  []Mount
	// Keep has patterns for the variables that pass. Env is laid over those.
	Keep, Env []string

	// Open and Named are the hosts that need no word from the server. The named may be private.
	Open, Named []string
	// Forward has entries for ports of the machine's loopback, which appear on that inside.
	Forward []string
	Front   *Front

	Mirror *mirror.Mirror
	Home   *Home
	// Files is a folder whose executable files are shown inside.
	Files string
	// Hook says that the owner's git runs the command.
	Hook bool
}

// Front keeps an agent's keys outside. The agent gets stand-ins, and the warden's address for the model's.
type Front struct {
	Keys   []string // variables
	URLVar string
	URL    string // if that variable is not set
}

// Mount shows a path inside.
type Mount struct {
	From  string `json:",omitempty"` // if empty, To is an empty folder that lasts as long as the command
	To    string
	Write bool `json:",omitempty"`
	// Guarded says that a contained program could put a link in From's place. It is then left out, as it is if missing.
	Guarded bool `json:",omitempty"`
	// Link makes To a symlink to From.
	Link bool `json:",omitempty"`
}

// Wrapper is the words to put before a command. program is perch.
func (b *Box) Wrapper(program string) []string {
	encoded, _ := json.Marshal(b) // It always encodes.
	return []string{program, Word, string(encoded)}
}

// Shows reports whether a path is inside as it is outside.
func (b *Box) Shows(path string) bool {
	var deepest Mount
	for _, m := range b.Mounts {
		if folder.Within(path, m.To) && len(m.To) >= len(deepest.To) {
			deepest = m
		}
	}
	return deepest.From != "" && (deepest.From == deepest.To || deepest.Link)
}

// Passes reports whether a variable reaches the command.
func (b *Box) Passes(name string) bool {
	return slices.ContainsFunc(b.Keep, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// mounts has each after those that it lies in.
func (b *Box) mounts() []Mount {
	all := slices.Clone(b.Mounts)
	// The holder's own files and its socket are not executable.
	entries, _ := os.ReadDir(b.Files)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0 {
			file := filepath.Join(b.Files, entry.Name())
			all = append(all, Mount{From: file, To: file})
		}
	}
	slices.SortStableFunc(all, func(x, y Mount) int {
		return cmp.Compare(strings.Count(x.To, "/"), strings.Count(y.To, "/"))
	})
	return all
}
