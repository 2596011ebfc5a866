package worktree

import (
	"bufio"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"perch/agents"
)

const (
	maxPatch   = 256 << 10
	maxPatches = 2 << 20
	absent     = "000000"
)

// entry is one path that differs between two trees.
type entry struct {
	path     string
	from, to object
}

// object is a file's mode and content. Its mode is absent where there is no file.
type object struct{ mode, id string }

func (g *git) entries(from, to string) (entries []entry) {
	for pair := range slices.Chunk(g.list("diff-tree", "-r", "-z", "--no-renames", "--raw", from, to), 2) {
		if f := strings.Fields(strings.TrimPrefix(pair[0], ":")); len(pair) == 2 && len(f) == 5 {
			entries = append(entries, entry{pair[1], object{f[0], f[2]}, object{f[1], f[3]}})
		}
	}
	return entries
}

// diffs describes entries of the difference between two trees. Every file is listed and counted, but patches are bounded.
func (g *git) diffs(from, to string, entries []entry) []agents.Diff {
	diffs, byPath := make([]agents.Diff, len(entries)), map[string]*agents.Diff{}
	for i, e := range entries {
		diffs[i] = agents.Diff{Path: filepath.Join(g.dir, e.path), Change: "modify"}
		if byPath[e.path] = &diffs[i]; e.from.mode == absent {
			diffs[i].Change = "add"
		} else if e.to.mode == absent {
			diffs[i].Change = "delete"
		}
	}
	if g.err != nil || len(entries) == 0 {
		return diffs
	}
	cmd := g.command("-c", "core.bigFileThreshold=1m", "diff-tree", "-r", "-p", "--no-renames", "--no-ext-diff", "--no-textconv", from, to)
	out, err := cmd.StdoutPipe()
	if err == nil {
		if err = cmd.Start(); err == nil {
			err = errors.Join(readPatches(out, byPath), cmd.Wait())
		}
	}
	g.check(cmd, err)
	return diffs
}

// readPatches fills in the diffs that git's output has a patch for.
func readPatches(output io.Reader, byPath map[string]*agents.Diff) error {
	var (
		reader       = bufio.NewReader(output)
		diff         = &agents.Diff{}
		text         strings.Builder
		inHunks, cut bool
		room         = maxPatches
	)
	keep := func(line string) {
		if cut {
			return
		}
		if cut = text.Len()+len(line) > maxPatch || len(line) > room; cut {
			line = "\\ The rest is too long to show\n"
		}
		text.WriteString(line)
		room -= len(line)
	}
	for {
		line, err := reader.ReadString('\n')
		header, isHeader := strings.CutPrefix(line, "diff --git ")
		if isHeader || err != nil {
			diff.Patch.Text += text.String()
			if text.Reset(); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			diff = byPath[headerPath(header)]
			if inHunks, cut = false, diff == nil; cut {
				diff = &agents.Diff{}
			}
			continue
		}
		switch inHunks = inHunks || strings.HasPrefix(line, "@@"); {
		case inHunks && line[0] == '+':
			diff.Added++
		case inHunks && line[0] == '-':
			diff.Removed++
		case !inHunks && strings.HasPrefix(line, "Binary files"):
			keep("\\ Binary, or over 1 MiB\n")
		case !inHunks && strings.HasPrefix(line, "new mode"):
			keep("\\ " + line)
		}
		if inHunks {
			keep(line)
		}
	}
}

// headerPath reads "a/PATH b/PATH", where both halves may be quoted as in C.
func headerPath(header string) string {
	first := header[:max(0, len(header)/2-1)]
	if strings.HasPrefix(first, `"`) {
		first, _ = strconv.Unquote(first)
	}
	return strings.TrimPrefix(first, "a/")
}
