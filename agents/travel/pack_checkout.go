package travel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"perch/agents"
	"perch/agents/bundle"
	"perch/agents/folder"
	"perch/agents/git"
	"perch/agents/snapshot"
	"perch/store"
)

func topOf(dir string) string { return cmp.Or(folder.CheckoutTop(dir), snapshot.Resolved(dir)) }

// whyNoFiles says why a session's files stay behind, or is nil.
func (s *Service) whyNoFiles(ctx context.Context, state agents.Session) *agents.Problem {
	if _, err := os.Stat(state.Spec.Dir); err != nil {
		return agents.Problemf(agents.CodeBadFolder, "Its folder is gone, so it takes no files along.")
	}
	top, home, data := topOf(state.Spec.Dir), snapshot.Resolved(s.Home), snapshot.Resolved(s.Dir)
	private, err := s.Accounts.Folders(ctx)
	for i := range private {
		private[i] = snapshot.Resolved(private[i])
	}
	below, inHome := folder.Relative(top, home)
	hidden := inHome && strings.HasPrefix(below, ".") || folder.Within(top, data)
	if err != nil || folder.Within(home, top) || folder.Within(data, top) ||
		folder.Overlap([]string{top}, private) ||
		hidden && folder.CheckoutTop(top) == "" {
		return agents.Problemf(agents.CodeBadFolder, "Its folder may hold your keys, so it takes no files along.")
	}
	return nil
}

// uncommitted lists the paths that a checkout's history does not have as they are. A plain folder is listed as if it
// were a new repository, so that its ignore files count. dropped were taken out of the index and are ignored now, so
// they count as deleted whatever the folder has.
func (s *Service) uncommitted(
	ctx context.Context, state agents.Session, top, below string,
) (names, dropped []string, _ error) {
	var g *git.Repo
	if folder.CheckoutTop(top) != "" {
		g = git.Look(ctx, top)
		for _, file := range g.Status() {
			if file.Staged == 'D' {
				dropped = append(dropped, file.Path)
			} else {
				names = append(names, file.Path)
			}
		}
	} else {
		scratch, err := os.MkdirTemp("", "perch-list")
		if err != nil {
			return nil, nil, err
		}
		defer os.RemoveAll(scratch)
		g = git.Init(ctx, top, scratch)
		names = g.List("ls-files", "-z", "--others", "--exclude-standard")
	}
	names = append(names, g.IgnoredMatching(below, s.Projects.Of(state).Copy)...)
	for i := range names {
		names[i] = strings.TrimSuffix(names[i], "/")
	}
	slices.Sort(names)
	names = slices.Compact(names)
	return names, slices.DeleteFunc(dropped, func(name string) bool {
		_, sent := slices.BinarySearch(names, name)
		return sent || !bundle.Inside(name)
	}), g.Err
}

// packCheckout adds the commits too, unless p is nil.
func (s *Service) packCheckout(
	ctx context.Context, w *bundle.Writer, state agents.Session, p *Packing,
) (*bundle.Checkout, error) {
	top := topOf(state.Spec.Dir)
	c := &bundle.Checkout{Name: filepath.Base(top), Git: folder.CheckoutTop(top) != ""}
	if c.Below, _ = folder.Relative(snapshot.Resolved(state.Spec.Dir), top); c.Below == "." {
		c.Below = ""
	}
	names, dropped, err := s.uncommitted(ctx, state, top, c.Below)
	if c.Deleted = dropped; err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return !bundle.Inside(name) }) {
		if deleted, err := packFile(w, root, name); err != nil {
			return nil, err
		} else if deleted {
			c.Deleted = append(c.Deleted, name)
		}
	}
	if c.Git {
		err = s.packGit(ctx, w, top, c, p)
	}
	c.State = store.Hash(fmt.Append(nil, c.Head, c.Deleted, w.Sum(bundle.Files, bundle.Links, bundle.Staged)))
	return c, cmp.Or(w.Err(), err)
}

// packFile passes over a repository inside the checkout.
func packFile(w *bundle.Writer, root *os.Root, name string) (deleted bool, err error) {
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		if info, err := root.Lstat(dir); err != nil || !info.IsDir() {
			return true, nil //nolint:nilerr // A file or a link has taken its folder's place.
		}
	}
	info, err := root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return true, nil
	case err != nil:
		return false, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := root.Readlink(name)
		w.Data(bundle.Links+name, []byte(target))
		return false, err
	case !info.Mode().IsRegular():
		return false, nil
	}
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false, err
	}
	defer file.Close()
	w.File(bundle.Files+name, file)
	return false, w.Err()
}

func (s *Service) packGit(ctx context.Context, w *bundle.Writer, top string, c *bundle.Checkout, p *Packing) error {
	g, checkout := git.Look(ctx, top), folder.Checkout(top)
	c.Name, c.Branch, c.Head = filepath.Base(checkout.Repository), checkout.Branch, g.Resolve("HEAD")
	c.Remote = remoteOf(g, checkout.Branch)
	s.packStaged(g, w, c.Head)
	if p == nil || c.Head == "" {
		return g.Err
	}
	if own, err := s.Worktrees.Holding(ctx, top); err == nil && own != nil && g.Tip(own.Base) != "" {
		c.Worktree, c.Base = true, own.Base
		c.Fork, _ = g.Ask("merge-base", git.Heads+own.Base, c.Head)
	}
	shallow, _ := os.ReadFile(g.Run("rev-parse", "--path-format=absolute", "--git-path", "shallow"))
	c.Shallow, c.After = strings.Fields(string(shallow)), present(g, p.Has)
	history := firstParents(g, c.Head)
	for i := 1; i < len(history); i *= 4 {
		c.Landmarks = append(c.Landmarks, history[i])
	}
	c.Landmarks = append(c.Landmarks, history[max(0, len(history)-1):]...)
	wanted := []string{c.Head}
	if p.Refs {
		c.Refs = map[string]string{}
		for line := range strings.Lines(g.Feed("", "for-each-ref", "--format=%(objectname) %(refname)", git.Heads,
			"refs/tags/")) {
			object, name, _ := strings.Cut(strings.TrimSpace(line), " ")
			c.Refs[name], wanted = object, append(wanted, object)
		}
	}
	for _, commit := range c.After {
		wanted = append(wanted, "^"+commit)
	}
	if p.Refs || !slices.Contains(c.After, c.Head) {
		w.Pass(bundle.History, func(to io.Writer) error {
			g.Print(to, strings.Join(wanted, "\n")+"\n", "pack-objects", "-q", "--revs", "--thin",
				"--delta-base-offset", "--stdout")
			return g.Err
		})
	}
	return g.Err
}

// packStaged goes through a file, since a patch may be of any size.
func (s *Service) packStaged(g *git.Repo, w *bundle.Writer, head string) {
	patch, err := os.CreateTemp(s.Dir, ".staged")
	if g.Err = cmp.Or(g.Err, err); err != nil {
		return
	}
	defer patch.Close()
	g.Err = cmp.Or(g.Err, os.Remove(patch.Name()))
	if head == "" {
		head = g.Run("hash-object", "-t", "tree", os.DevNull)
	}
	g.Print(patch, "", "diff-index", "--cached", "--binary", "--full-index", "--no-renames", "--diff-filter=u",
		"--ita-invisible-in-index", head)
	if info, err := patch.Stat(); err == nil && info.Size() > 0 {
		_, err = patch.Seek(0, io.SeekStart)
		g.Err = cmp.Or(g.Err, err)
		w.File(bundle.Staged, patch)
	}
}

// firstParents is the latest part of a commit's history, the newest first.
func firstParents(g *git.Repo, commit string) []string {
	return strings.Fields(g.Run("rev-list", "--first-parent", "--max-count=5000", commit, "--"))
}

var objectName = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// present are those of some commits that a repository has.
func present(g *git.Repo, commits []string) (has []string) {
	commits = slices.DeleteFunc(slices.Clone(commits), func(c string) bool { return !objectName.MatchString(c) })
	if len(commits) == 0 {
		return nil
	}
	for line := range strings.Lines(g.Feed(strings.Join(commits, "\n")+"\n", "cat-file", "--batch-check")) {
		if fields := strings.Fields(line); len(fields) == 3 && fields[1] == "commit" {
			has = append(has, fields[0])
		}
	}
	return has
}

var sshAddress = regexp.MustCompile(`^\w[\w.-]*@\w[\w.-]*:[\w./~][\w./~-]*$`)

// remoteOf is the address of a branch's remote, with no password or token. It is empty for one on this machine.
func remoteOf(g *git.Repo, branch string) string {
	if remote := g.RemoteOf(branch); remote != "" {
		return plainAddress(g.Setting("remote." + remote + ".url"))
	}
	return ""
}

func plainAddress(address string) string {
	if sshAddress.MatchString(address) {
		return address
	}
	link, err := url.Parse(address)
	if err != nil || !slices.Contains([]string{"https", "http", "ssh"}, link.Scheme) ||
		strings.HasPrefix(link.Host, "-") {
		return ""
	}
	plain := url.URL{Scheme: link.Scheme, Host: link.Host, Path: link.Path}
	if link.Scheme == "ssh" && link.User != nil {
		plain.User = url.User(link.User.Username())
	}
	return plain.String()
}

// StateOf is the Checkout.State that a session's folder has now.
func (s *Service) StateOf(ctx context.Context, state agents.Session) string {
	if s.whyNoFiles(ctx, state) != nil {
		return ""
	}
	c, err := s.packCheckout(ctx, bundle.NewWriter(io.Discard, bundle.Marks{}), state, nil)
	if err != nil {
		return ""
	}
	return c.State
}
