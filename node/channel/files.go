package channel

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"perch/agents"
	"perch/agents/folder"
)

// PrivateFolders is the places from which no file leaves, even when a session's folder holds them.
type PrivateFolders struct {
	// Data is perch's own folder. The worktrees in it are checkouts of a person's code, and are not closed.
	Data string
	// Accounts are the agents' folders.
	Accounts []string
}

// Read returns a file from inside dir, with symlinks resolved, of at most limit bytes.
func (v PrivateFolders) Read(dir, typed string, limit int64) ([]byte, error) {
	refuse := func(code, detail, remedy string) ([]byte, error) {
		return nil, &agents.Problem{Code: code, Detail: detail, Remedy: remedy}
	}
	home, _ := os.UserHomeDir()
	top, rel, inside := folder.Locate([]string{dir}, folder.ExpandHome(typed, home))
	if !inside {
		return refuse(agents.CodeInvalid, "That is outside the session's folder.", "Only files inside it are sent.")
	}
	if v.holds(top, filepath.Join(top, rel)) {
		return refuse(agents.CodeInvalid, "That belongs to perch's data or to an agent's account.",
			"Those are never sent.")
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return refuse(agents.CodeBadFolder, "The session's folder cannot be opened.", "")
	}
	defer root.Close()
	// Without O_NONBLOCK, opening a named pipe waits for a writer.
	f, err := root.OpenFile(rel, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return refuse(agents.CodeNotFound, "The session's folder has no such file that can be read.",
			"Give its path from that folder.")
	}
	defer f.Close()
	switch info, err := f.Stat(); {
	case err != nil || !info.Mode().IsRegular():
		return refuse(agents.CodeInvalid, "That is not an ordinary file.",
			"For a folder, ask the agent for an archive of it.")
	case info.Size() > limit:
		return refuse(agents.CodeTooLarge, "The file is too large for this chat.", "Ask the agent for a smaller copy.")
	case info.Size() == 0:
		return refuse(agents.CodeInvalid, "The file is empty.", "")
	}
	return io.ReadAll(io.LimitReader(f, limit))
}

func (v PrivateFolders) holds(dir, path string) bool {
	for _, account := range v.Accounts {
		// Claude Code keeps a key beside its folder, in ~/.claude.json, and copies of that.
		if folder.WithinOnDisk(path, account) ||
			strings.HasPrefix(strings.ToLower(filepath.Base(path)), strings.ToLower(filepath.Base(account))+".json") &&
				folder.WithinOnDisk(path, filepath.Dir(account)) {
			return true
		}
	}
	return folder.WithinOnDisk(path, v.Data) && !folder.WithinOnDisk(dir, filepath.Join(v.Data, "worktrees"))
}
