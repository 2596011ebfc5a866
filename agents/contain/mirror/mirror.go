// Package mirror gives contained programs a git folder of their own in place of the checkout's. It borrows the real
// objects, read-only. Only commits and the staged files are carried out of it, as checked
// objects, so nothing that is written there reaches the real hooks, config or other branches.
package mirror

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"tailscale.com/atomicfile"

	"perch/agents/git"
)

// Mirror is one checkout's.
type Mirror struct {
	Top, GitDir, Common string
	// Objects and Hooks are where the real ones are, inside.
	Objects, Hooks string
	// Dir holds the git folder, and beside it what contained programs must not reach.
	Dir string
	// Inside returns a contained command.
	Inside func(ctx context.Context, argv ...string) *exec.Cmd `json:"-"`
}

// Own is the git folder that stands in for GitDir.
func (m Mirror) Own() string { return filepath.Join(m.Dir, "git") }

// state is what both sides last agreed on.
type state struct {
	Ref     string // HEAD if it is detached
	Commit  string
	Tree    string // of the index; empty while that has conflicts
	Merging string
	// The stamps change whenever a side may have.
	RealStamp, OwnStamp string
}

// News is what a Sync has done to the real side.
type News struct {
	Published bool     // the branch or the index has changed
	Kept      []string // the refs that were made for other work
}

// Sync carries changes out, and then in.
func (m Mirror) Sync(ctx context.Context) (news News, err error) {
	if err := os.MkdirAll(m.Own(), 0o700); err != nil {
		return news, err
	}
	lock, err := os.Open(m.Dir)
	if err != nil {
		return news, err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return news, err
	}
	var s state
	path := filepath.Join(m.Dir, "state.json")
	stored, _ := os.ReadFile(path)
	_ = json.Unmarshal(stored, &s) // With none, all is brought in afresh.
	was, own := s, m.ownStamp(s.Ref)
	if own == s.OwnStamp && m.realStamp(s.Ref) == s.RealStamp {
		return news, nil
	}
	g := git.Open(ctx, m.Top)
	if s.Ref != "" && own != s.OwnStamp {
		if err = m.carryOut(ctx, g, &s, &news); err == nil {
			s.OwnStamp = own
		}
	}
	if err == nil {
		err = m.carryIn(ctx, g, &s)
	}
	if s != was {
		stored, _ = json.Marshal(s)
		err = errors.Join(err, atomicfile.WriteFile(path, stored, 0o600))
	}
	return news, err
}

func (m Mirror) ownStamp(ref string) string {
	return stamp(m.Own(), "HEAD", "index", "MERGE_HEAD", "logs/HEAD", "refs/heads", "refs/stash", ref)
}

func (m Mirror) realStamp(ref string) string {
	return stamp(m.GitDir, "HEAD", "index", "MERGE_HEAD", "FETCH_HEAD", "reftable") +
		stamp(m.Common, ref, "config", "packed-refs", "refs/heads", "refs/remotes/origin", "refs/tags", "reftable")
}

// stamp relies on git replacing each of its files by a rename.
func stamp(dir string, names ...string) (stamps string) {
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(dir, name)); err == nil && name != "" {
			stamps += fmt.Sprint(info.Sys().(*syscall.Stat_t).Ino, "@", info.ModTime().UnixNano())
		}
		stamps += ","
	}
	return stamps
}
