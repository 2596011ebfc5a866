package travel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tailscale.com/atomicfile"

	"perch/agents"
	"perch/agents/bundle"
	"perch/agents/folder"
	"perch/agents/git"
	"perch/agents/worktree"
)

const (
	// projectsDir, in the home folder, is where a repository or folder goes of which this machine has no copy.
	projectsDir = "perch-projects"
	// madeName, in an arrival's folder, lists what it has begun to make outside that.
	madeName = "made"
)

// Pack is a file of commits. Tip is the last of them.
type Pack struct{ Path, Tip string }

// placing is an arrival's files on their way into a folder.
type placing struct {
	*Service
	Arrival
	bundle.Checkout
	session, title string
	made           []string
}

// place gives the bundle's files a folder, and returns the session's. earlier is the session as it left, if it has.
func (s *Service) place(
	ctx context.Context, a Arrival, m bundle.Manifest, id string, earlier agents.Session,
) (dir string, err error) {
	p := &placing{Service: s, Arrival: a, session: id, title: m.Details.Title}
	p.Checkout = *cmp.Or(m.Checkout, &bundle.Checkout{Name: filepath.Base(m.Spec.Dir)})
	if err := p.check(); err != nil {
		return "", err
	}
	if _, gone := os.Stat(earlier.Spec.Dir); m.Checkout == nil && gone == nil {
		return earlier.Spec.Dir, nil
	}
	if _, err := os.Stat(filepath.Join(a.Bundle, bundle.History)); err == nil {
		p.Packs = append(p.Packs, Pack{Path: filepath.Join(a.Bundle, bundle.History)})
	}
	top := ""
	switch {
	case p.Head != "" && p.Repository != "":
		top, err = p.inOwnCopy(ctx, earlier)
	case p.Git:
		top, err = p.inNewRepository(ctx)
	default:
		top, err = p.newFolder()
	}
	if err == nil {
		err = p.fill(ctx, top)
	}
	return filepath.Join(top, p.Below), err
}

// check refuses the names in a manifest that could be taken for something else.
func (p *placing) check() error {
	commits := slices.Concat([]string{p.Head, p.Fork}, p.Shallow)
	for name, object := range p.Refs {
		if commits = append(commits, object); strings.ContainsAny(name, " \n") ||
			!strings.HasPrefix(name, git.Heads) && !strings.HasPrefix(name, "refs/tags/") {
			return bundle.Bad("%.200q is not a branch or a tag", name)
		}
	}
	if slices.ContainsFunc(commits, func(name string) bool { return name != "" && !objectName.MatchString(name) }) {
		return bundle.Bad("it names something that is not a commit")
	}
	for _, name := range append(p.Deleted, cmp.Or(p.Below, "top")) {
		if !bundle.Inside(name) {
			return bundle.Bad("%.200q is not inside its folder", name)
		}
	}
	return nil
}

// begin notes a folder before it is made, so that it can be taken back after a crash.
func (p *placing) begin(path string) error {
	p.made = append(p.made, path)
	return atomicfile.WriteFile(filepath.Join(p.ArrivalDir(p.Move), madeName), []byte(strings.Join(p.made, "\x00")),
		0o600)
}

// marker is beside a new folder until its session is accepted. Only a folder that has it is ever taken back.
func marker(dir, move string) string {
	return filepath.Join(filepath.Dir(dir), "."+filepath.Base(dir)+"."+move)
}

func (s *Service) made(move string) []string {
	list, _ := os.ReadFile(filepath.Join(s.ArrivalDir(move), madeName))
	return git.Fields(string(list))
}

// takeBack removes what an arrival that was not accepted has made.
func (s *Service) takeBack(ctx context.Context, move string) (err error) {
	for _, path := range slices.Backward(s.made(move)) {
		if folder.Within(path, filepath.Join(s.Dir, "worktrees")) {
			err = errors.Join(err, s.Worktrees.Withdraw(ctx, path))
		} else if _, unmarked := os.Stat(marker(path, move)); unmarked == nil {
			err = errors.Join(err, os.RemoveAll(path), os.Remove(marker(path, move)))
		}
	}
	return cmp.Or(err, os.RemoveAll(filepath.Join(s.ArrivalDir(move), madeName)))
}

func (p *placing) newFolder() (string, error) {
	name := cmp.Or(strings.Trim(agents.Head(agents.OneLine(filepath.Base(p.Name)), 100), "./\x00 "), "session")
	if err := os.MkdirAll(filepath.Join(p.Home, projectsDir), 0o777); err != nil {
		return "", err
	}
	for n, free := 2, name; ; n, free = n+1, fmt.Sprint(name, "-", n) {
		dir := filepath.Join(p.Home, projectsDir, free)
		if err := os.Mkdir(dir, 0o777); !os.IsExist(err) {
			if err == nil {
				err = errors.Join(p.begin(dir), os.WriteFile(marker(dir, p.Move), nil, 0o600))
			}
			return dir, err
		}
	}
}

// takeCommits leaves out a pack whose commits the repository has.
func (p *placing) takeCommits(g *git.Repo) {
	for _, pack := range p.Packs {
		if len(present(g, []string{pack.Tip})) > 0 {
			continue
		}
		file, err := os.Open(pack.Path)
		if g.Err = cmp.Or(g.Err, err); err == nil {
			g.Pour(file, "index-pack", "--stdin", "--fix-thin")
			file.Close()
		}
	}
}

func (p *placing) inNewRepository(ctx context.Context) (string, error) {
	top, err := p.newFolder()
	if err != nil {
		return "", err
	}
	format, main := "sha1", cmp.Or(p.Branch, "main")
	if p.Branch == "" && p.Head != "" { // Its HEAD is detached, and main may be elsewhere.
		main = git.BranchFor(p.title, p.session)
	}
	if len(p.Head) == 64 {
		format = "sha256"
	}
	apart := p.Worktree && p.Fork != "" && p.Base != "" && p.Base != p.Branch
	refs := map[string]string{git.Heads + main: p.Head}
	if apart {
		main = p.Base
		refs = map[string]string{git.Heads + main: cmp.Or(p.Refs[git.Heads+main], p.Fork)}
	}
	g := git.Init(ctx, top, filepath.Join(top, ".git"), "--object-format="+format, "--initial-branch="+main)
	if len(p.Shallow) > 0 && g.Err == nil {
		g.Err = os.WriteFile(filepath.Join(top, ".git", "shallow"), []byte(strings.Join(p.Shallow, "\n")+"\n"), 0o666)
	}
	if address := plainAddress(p.Remote); address != "" {
		g.Run("remote", "add", "origin", address)
	}
	if p.Head == "" {
		return top, g.Err
	}
	p.takeCommits(g)
	var updates strings.Builder
	for name, object := range p.Refs {
		if _, set := refs[name]; !set && name != git.Heads+p.Branch {
			refs[name] = object
		}
	}
	for name, object := range refs {
		fmt.Fprintf(&updates, "update %s\x00%s\x00\x00", name, object)
	}
	g.Feed(updates.String(), "update-ref", "-z", "--stdin")
	g.Run("reset", "--quiet", "--hard")
	if p.Repository = top; !apart || g.Err != nil {
		return top, g.Err
	}
	return p.inWorktree(ctx)
}

func (p *placing) inWorktree(ctx context.Context) (string, error) {
	a := worktree.Arrival{
		Session: p.session, Path: p.Worktrees.PathFor(p.session, p.Repository), Repository: p.Repository,
		Branch: p.Branch, Base: p.Base, Commit: p.Head, Below: p.Below, Foreign: p.From == "",
	}
	if !p.Worktree && git.At(ctx, p.Repository).Tip(p.Branch) != "" {
		a.Branch, a.Base = git.BranchFor(p.title, p.session), p.Branch
	}
	if err := p.begin(a.Path); err != nil {
		return "", err
	}
	return a.Path, p.Worktrees.Receive(ctx, a)
}

// fill makes the uncommitted changes.
func (p *placing) fill(ctx context.Context, top string) error {
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range p.Deleted {
		if err := bundle.Clear(root, name); err != nil {
			return err
		}
		for dir := filepath.Dir(name); dir != "." && root.Remove(dir) == nil; {
			dir = filepath.Dir(dir)
		}
	}
	err = bundle.Each(p.Bundle, bundle.Files, func(name, path string) error { return copyInto(root, name, path) })
	if err == nil {
		err = bundle.Each(p.Bundle, bundle.Links, func(name, path string) error {
			target, err := os.ReadFile(path)
			return cmp.Or(err, bundle.Clear(root, name), root.Symlink(string(target), name))
		})
	}
	if err == nil && p.Below != "" {
		err = keepFolder(root, p.Below)
	}
	patch, unstaged := os.Open(filepath.Join(p.Bundle, bundle.Staged))
	if err != nil || unstaged != nil {
		return err
	}
	defer patch.Close()
	// The files are as they should be, so a failure loses only what was staged.
	git.Open(ctx, top).Pour(patch, "apply", "--cached", "--whitespace=nowarn")
	return nil
}

// keepFolder makes sure that a session's folder is one, and that no link on the way leads elsewhere.
func keepFolder(root *os.Root, name string) error { return bundle.Clear(root, name+"/.perch-arriving") }

func copyInto(root *os.Root, name, path string) error {
	from, err := os.Open(path)
	if err != nil {
		return err
	}
	defer from.Close()
	info, err := from.Stat()
	if err = cmp.Or(err, bundle.Clear(root, name)); err != nil {
		return err
	}
	to, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
