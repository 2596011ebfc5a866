package mirror

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"perch/agents/git"
	"perch/agents/shell"
)

// offerScript prints a branch's commit, the tree of an index and whether a merge is open; a line of other commits, each
// with a name; and then a pack of what is new.
// It works on a copy of the index, so that it never holds a lock that the agent's git wants.
const offerScript = `dir=$(git rev-parse --absolute-git-dir) || exit
on=$(git symbolic-ref -q HEAD || echo HEAD) tip= tree= merging=
[ "$1" = HEAD ] && [ "$on" != HEAD ] || tip=$(git rev-parse -q --verify "$1^{commit}")
if [ "$on" = "$1" ] && cp "$dir/$3" "${TMPDIR:-/tmp}/index" 2>/dev/null; then
	tree=$(GIT_INDEX_FILE=${TMPDIR:-/tmp}/index git write-tree 2>/dev/null)
fi
[ -e "$dir/MERGE_HEAD" ] && merging=1
others=$({ git log -g -20 --format='%H stash-%h' refs/stash --
	cd "$dir/refs/heads" && find . -type f ! -name '*.lock' | head -n 20 | while read -r name; do
		[ "refs/heads/${name#./}" = "$1" ] || echo "$(cat "$name") $(printf %s "${name#./}" | tr -c 'A-Za-z0-9_' -)"
	done; } 2>/dev/null | cut -c1-140)
echo "$tip,$tree,$merging"
echo $others
for object in $tip $tree $(echo "$others" | cut -d' ' -f1) ${2:+^$2}; do echo "$object"; done |
	git pack-objects -q --revs --local --stdout`

var offerLine = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})?,([0-9a-f]{40}|[0-9a-f]{64})?,(1?)\n$`)

var otherWork = regexp.MustCompile(`\b([0-9a-f]{40}|[0-9a-f]{64}) (\w[\w-]*)`)

type offer struct {
	others       [][]string // as otherWork finds them
	commit, tree string
	merging      bool
}

// receive takes the objects of an offer. git outside never reads the mirror itself.
func (m Mirror) receive(ctx context.Context, g *git.Repo, ref, base, index string) (o offer, err error) {
	cmd := m.Inside(ctx, "/bin/sh", "-c", offerScript, "sh", ref, base, index)
	said := &shell.Tail{Size: 500}
	cmd.Stderr = said
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return o, err
	}
	output := bufio.NewReaderSize(pipe, 16<<10)
	line, _ := output.ReadSlice('\n')
	fields := offerLine.FindStringSubmatch(string(line))
	if fields != nil {
		line, _ = output.ReadSlice('\n')
		o = offer{otherWork.FindAllStringSubmatch(string(line), -1), fields[1], fields[2], fields[3] != ""}
		g.Pour(output, "unpack-objects", "-q", "--strict")
	}
	_, _ = io.CopyN(io.Discard, output, 1<<10)
	pipe.Close()
	if err := cmd.Wait(); g.Err == nil && (err != nil || fields == nil) {
		return o, fmt.Errorf("git failed inside: %s", bytes.TrimSpace(said.Kept))
	}
	objects := strings.Fields(o.commit + " " + o.tree)
	for _, other := range o.others {
		objects = append(objects, other[1])
	}
	g.Feed(strings.Join(objects, "\n"), "rev-list", "--quiet", "--objects", "--stdin", "--not", "--all")
	return o, g.Err
}

// keep gives a commit a ref outside the branches, unless it has one.
func (m Mirror) keep(g *git.Repo, commit, name string, news *News) {
	ref := "refs/perch/contained/" + filepath.Base(m.Dir)[:6] + "/" + name
	if g.Run("for-each-ref", "--count=1", "--contains", commit) == "" {
		isNew := g.Resolve(ref) == ""
		if g.Run("update-ref", "--create-reflog", ref, commit); isNew && g.Err == nil {
			news.Kept = append(news.Kept, ref)
		}
	}
}

// stage makes the index hold a tree, and still the files that are only meant to be added.
func stage(g *git.Repo, tree string) {
	intended := g.Feed("", "diff-files", "-z", "--name-only", "--diff-filter=A", "--ignore-submodules")
	if g.Run("read-tree", "--reset", "-i", tree); intended != "" {
		g.Feed(intended, "--literal-pathspecs", "add", "-fN", "--pathspec-from-file=-", "--pathspec-file-nul")
	}
}

func (m Mirror) carryOut(ctx context.Context, g *git.Repo, s *state, news *News) error {
	o, err := m.receive(ctx, g, s.Ref, s.Commit, "index")
	if err != nil {
		return err
	}
	defer func() {
		for _, other := range o.others {
			m.keep(g, other[1], other[2], news)
		}
	}()
	ref, commit := headOf(g)
	if s.isMidway(ref, commit) {
		return errMidway
	}
	// A branch that was renamed is still the same one.
	same := commit == s.Commit && (ref == s.Ref || s.Ref != "HEAD" && g.Resolve(s.Ref) == "")
	moved := o.commit != "" && o.commit != s.Commit
	if !same && (!moved || o.commit != commit) {
		if moved {
			m.keep(g, o.commit, o.commit[:12], news)
		}
		return g.Err // What is outside wins. The files themselves are the same on both sides.
	}
	if moved && o.commit != commit {
		g.Run("update-ref", "--no-deref", "-m", "contained", ref, o.commit, s.Commit)
	}
	if moved && g.Err == nil {
		s.Commit, news.Published = o.commit, true
	}
	if staged := o.tree != "" && o.tree != s.Tree; staged || o.tree == "" && moved && !o.merging {
		tree := cmp.Or(o.tree, g.Run("rev-parse", s.Commit+"^{tree}"))
		if stage(g, tree); g.Err == nil {
			s.Tree, news.Published = tree, true
		}
	}
	if s.Merging != "" && !o.merging {
		if g.Run("merge", "--quit"); g.Err == nil {
			s.Merging, news.Published = "", true
		}
	}
	return g.Err
}

var errMidway = errors.New("git is changing the branch")

// isMidway reports whether the branch has lost its commit, as it has for a moment while git renames it.
func (s *state) isMidway(ref, commit string) bool {
	return ref == s.Ref && commit == "" && s.Commit != ""
}

func headOf(g *git.Repo) (ref, commit string) {
	ref, _ = g.Ask("symbolic-ref", "-q", "HEAD")
	return cmp.Or(ref, "HEAD"), g.Resolve("HEAD")
}
