package mirror

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"perch/agents/git"
)

// Lend gives a contained hook what the owner's git has handed it: the index that is being committed, and a message's
// file among its arguments. env is for the hook, and takeBack returns both as it leaves them.
func (m Mirror) Lend(
	ctx context.Context, index string, args []string,
) (env []string, takeBack func() error, err error) {
	f, err := m.open()
	if err != nil {
		return nil, nil, err
	}
	name, message, before := fmt.Sprint("hook-index-", os.Getpid()), "", ""
	if index != "" {
		index, _ = filepath.Abs(index)
		f.copy(name, index)
		env, before = []string{"GIT_INDEX_FILE=" + filepath.Join(m.GitDir, name)}, m.treeOf(git.Open(ctx, m.Top), index)
	}
	for _, arg := range args {
		if base := filepath.Base(arg); base == "COMMIT_EDITMSG" || base == "MERGE_MSG" {
			message = base
			f.copy(message, filepath.Join(m.GitDir, message))
		}
	}
	return env, func() (err error) {
		defer f.Close()
		defer func() { _ = f.Remove(name) }()
		if message != "" {
			err = os.WriteFile(filepath.Join(m.GitDir, message), []byte(f.read(message)), 0o600)
		}
		if index == "" {
			return err
		}
		g := git.Open(ctx, m.Top)
		ref, commit := headOf(g)
		o, failure := m.receive(ctx, g, ref, commit, name)
		if failure == nil && o.tree != "" && o.tree != before {
			g = g.WithIndex(index)
			g.Run("read-tree", "--reset", "-i", o.tree)
		}
		return errors.Join(err, failure, g.Err)
	}, f.err
}
