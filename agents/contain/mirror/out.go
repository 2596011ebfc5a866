package mirror

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"

	"perch/agents/git"
	"perch/agents/shell"
)

// offerScript prints a branch's commit, the tree of an index and whether a merge is open, and then a pack of what is
// new.
// It works on a copy of the index, so that it never holds a lock that the agent's git wants.
const offerScript = `dir=$(git rev-parse --absolute-git-dir) || exit
on=$(git symbolic-ref -q HEAD || echo HEAD) tip= tree= merging=
[ "$1" = HEAD ] && [ "$on" != HEAD ] || tip=$(git rev-parse -q --verify "$1^{commit}")
if [ "$on" = "$1" ] && cp "$dir/$3" /tmp/index 2>/dev/null; then
	tree=$(GIT_INDEX_FILE=/tmp/index git write-tree 2>/dev/null)
fi
[ -e "$dir/MERGE_HEAD" ] && merging=1
echo "$tip,$tree,$merging"
for object in $tip $tree ${2:+^$2}; do echo "$object"; done | git pack-objects -q --revs --local --stdout`

var offerLine = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})?,([0-9a-f]{40}|[0-9a-f]{64})?,(1?)\n$`)

type offer struct {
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
	output := bufio.NewReader(pipe)
	line, _ := output.ReadSlice('\n')
	fields := offerLine.FindStringSubmatch(string(line))
	if fields != nil {
		o = offer{fields[1], fields[2], fields[3] != ""}
		g.Pour(output, "unpack-objects", "-q", "--strict")
	}
	_, _ = io.CopyN(io.Discard, output, 1<<10)
	pipe.Close()
	if err := cmd.Wait(); g.Err == nil && (err != nil || fields == nil) {
		return o, fmt.Errorf("git failed inside: %s", bytes.TrimSpace(said.Kept))
	}
	g.Feed(strings.Join(strings.Fields(o.commit+" "+o.tree), "\n"), "rev-list", "--quiet", "--objects", "--stdin",
		"--not", "--all")
	return o, g.Err
}

func (m Mirror) carryOut(ctx context.Context, g *git.Repo, s *state) (published bool, err error) {
	o, err := m.receive(ctx, g, s.Ref, s.Commit, "index")
	if err != nil {
		return false, err
	}
	ref, commit := headOf(g)
	// A branch that was renamed is still the same one.
	same := commit == s.Commit && (ref == s.Ref || s.Ref != "HEAD" && g.Resolve(s.Ref) == "")
	moved := o.commit != "" && o.commit != s.Commit
	if !same && (!moved || o.commit != commit) {
		if moved {
			g.Run("update-ref", "refs/perch/contained/"+o.commit[:12], o.commit)
		}
		return false, g.Err // What is outside wins. The files themselves are the same on both sides.
	}
	if moved && o.commit != commit {
		g.Run("update-ref", "--no-deref", "-m", "contained", ref, o.commit, s.Commit)
	}
	if moved && g.Err == nil {
		s.Commit, published = o.commit, true
	}
	if staged := o.tree != "" && o.tree != s.Tree; staged || o.tree == "" && moved && !o.merging {
		tree := cmp.Or(o.tree, g.Run("rev-parse", s.Commit+"^{tree}"))
		if g.Run("read-tree", "--reset", "-i", tree); g.Err == nil {
			s.Tree, published = tree, true
		}
	}
	if s.Merging != "" && !o.merging {
		if g.Run("merge", "--quit"); g.Err == nil {
			s.Merging, published = "", true
		}
	}
	return published, g.Err
}

func headOf(g *git.Repo) (ref, commit string) {
	ref, _ = g.Ask("symbolic-ref", "-q", "HEAD")
	return cmp.Or(ref, "HEAD"), g.Resolve("HEAD")
}
