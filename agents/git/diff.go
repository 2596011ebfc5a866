package git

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
)

// Modes that git gives to what is not an ordinary file.
const (
	Absent     = "000000"
	Executable = "100755"
	Link       = "120000"
	gitlink    = "160000"
)

// Entry is one path that differs between two trees.
type Entry struct {
	Path     string
	From, To Object
}

// Object is a file's mode and content. Its mode is Absent where there is no file.
type Object struct{ Mode, ID string }

// Entries lists what differs between two trees.
func (g *Repo) Entries(from, to string) (entries []Entry) {
	for pair := range slices.Chunk(g.List("diff-tree", "-r", "-z", "--no-renames", "--raw", from, to), 2) {
		if f := strings.Fields(strings.TrimPrefix(pair[0], ":")); len(pair) == 2 && len(f) == 5 {
			entries = append(entries, Entry{pair[1], Object{f[0], f[2]}, Object{f[1], f[3]}})
		}
	}
	return entries
}

// Compare describes entries of the difference between two trees. Every file is listed and counted, but patches are
// bounded.
func (g *Repo) Compare(from, to string, entries []Entry) []agents.Diff {
	diffs, byPath := make([]agents.Diff, len(entries)), map[string]*agents.Diff{}
	for i, e := range entries {
		diffs[i] = agents.Diff{Path: filepath.Join(g.Dir, e.Path), Change: "modify"}
		byPath[e.Path] = &diffs[i]
		if e.From.Mode == Absent {
			diffs[i].Change = "add"
		} else if e.To.Mode == Absent {
			diffs[i].Change = "delete"
		}
	}
	if g.Err != nil || len(entries) == 0 {
		return diffs
	}
	cmd := g.command("-c", "core.bigFileThreshold=1m", "diff-tree", "-r", "-p", "--no-renames", "--no-ext-diff",
		"--no-textconv", from, to)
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
		cut = text.Len()+len(line) > maxPatch || len(line) > room
		if cut {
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
			text.Reset()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			diff = byPath[headerPath(header)]
			inHunks, cut = false, diff == nil
			if cut {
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
