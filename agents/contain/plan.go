package contain

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/contain/box"
	"perch/agents/contain/mirror"
	"perch/agents/folder"
	"perch/agents/git"
	"perch/agents/hosts"
	"perch/agents/project"
	"perch/agents/snapshot"
	"perch/store"
)

// plan is a box on its way to being described.
type plan struct {
	box.Box
	settings            []git.Setting // the checkout's
	environ             []string
	home, data          string
	writable            []string // with symlinks resolved
	hooks, hooksOutside string   // the folder of the checkout's git hooks
}

func topOf(dir string) string { return cmp.Or(folder.CheckoutTop(dir), snapshot.Resolved(dir)) }

func (s *Service) mirrorDir(top string) string {
	return filepath.Join(s.state, "checkouts", store.Hash([]byte(top))[:16])
}

// checkFolder refuses a folder that it would be no containment to open.
func (s *Service) checkFolder(dir string) error {
	home, data := agents.Getenv(s.Environ, "HOME"), snapshot.Resolved(s.Dir)
	worktrees := filepath.Join(data, "worktrees")
	if folder.Within(snapshot.Resolved(home), dir) || folder.Within(data, dir) ||
		folder.Within(snapshot.Resolved(s.Program), dir) ||
		folder.Within(dir, data) && !folder.Within(filepath.Dir(filepath.Dir(dir)), worktrees) {
		return agents.Problemf(agents.CodeBadFolder,
			"%s holds your home folder, perch or its data, so a session in it cannot be contained.", dir).
			WithRemedy("Choose a project's own folder, or a worktree.")
	}
	return nil
}

// planFor describes the box in which a session's commands run. environ is the one that they would have outside.
func (s *Service) planFor(ctx context.Context, state agents.Session, environ []string) (*plan, error) {
	if problem := s.Unavailable(ctx); problem != nil {
		return nil, problem
	}
	if err := s.pinFolders(ctx, state); err != nil {
		return nil, err
	}
	p, settings := newPlan(s.Program, s.test.sandbox(), s.Dir, environ), s.Projects.Of(state)
	p.Session, p.State, p.Open = state.ID, s.state, hosts.Registries
	for _, a := range slices.Concat(state.Spec.Allowlist, settings.Allowlist) {
		if a.Typed && hosts.IsLoopback(a.Host) {
			p.Forward = append(p.Forward, a.Host)
		}
	}
	cache := filepath.Join(s.state, "caches", store.Hash([]byte(project.FolderOf(state)))[:16])
	_, err := s.listener()
	err = errors.Join(err, os.MkdirAll(cache, 0o700), os.MkdirAll(box.SessionDir(s.state, state.ID), 0o700))
	p.useCache(cache)
	top := topOf(state.Spec.Dir)
	for i, dir := range state.Spec.Folders() {
		resolved := snapshot.Resolved(dir)
		if i == 0 {
			resolved = top
		} else if _, missing := os.Stat(dir); missing != nil {
			continue
		}
		if err := s.checkFolder(resolved); err != nil {
			return nil, err
		}
		p.open(dir, resolved, s.Sessions.Agents.Drivers())
	}
	if err = errors.Join(err, p.mirrorGit(ctx, top, s.mirrorDir(top))); err != nil {
		return nil, err
	}
	p.showToolchains()
	for _, dir := range settings.Folders {
		if snapshot.Resolved(dir) == dir {
			p.show(dir)
		}
	}
	return p, nil
}

// pinFolders refuses a folder that leads elsewhere than it first did, as it would once an agent has put a link or a
// .git file in its way.
func (s *Service) pinFolders(ctx context.Context, state agents.Session) error {
	pinned, now := map[string][2]string{}, map[string][2]string{}
	if _, err := s.Store.Setting(ctx, state.ID, foldersKey, &pinned); err != nil {
		return err
	}
	for _, dir := range state.Spec.Folders() {
		now[dir] = [2]string{snapshot.Resolved(dir), topOf(dir)}
		if was, known := pinned[dir]; known && was != now[dir] {
			return agents.Problemf(agents.CodeBadFolder, "%s no longer leads to the folder that was contained.", dir).
				WithRemedy("Look for a new symlink or .git in it or above it, and remove that.")
		}
	}
	if maps.Equal(pinned, now) || state.ID == "" {
		return nil
	}
	return s.Store.SetSetting(ctx, state.ID, foldersKey, now)
}

// open makes a folder writable, but for the git folders in it and the agents' config at its top. typed is how the
// session names it, or a folder in it.
func (p *plan) open(typed, dir string, drivers []agents.Driver) {
	if !p.isWritable(dir) {
		p.writable = append(p.writable, dir)
		p.Mounts = append(p.Mounts, box.Mount{From: dir, To: dir, Write: true, Guarded: true})
		names := []string{".git"}
		for _, driver := range drivers {
			config := driver.Info().Config
			names = slices.Concat(names, config.Folders, config.Files, config.Commands)
		}
		names = slices.DeleteFunc(names, func(name string) bool { return strings.Contains(name, "/") })
		slices.Sort(names)
		for _, path := range agents.Under(dir, append(slices.Compact(names), nestedGits(dir)...)...) {
			p.Mounts = append(p.Mounts, box.Mount{From: path, To: path, Guarded: true})
		}
	}
	p.reach(typed)
}

var submodule = regexp.MustCompile(`(?m)^\s*path\s*=\s*(.*\S)`)

// nestedGits names the .git of each repository up to two levels down in a folder, and of each of its submodules.
func nestedGits(dir string) []string {
	names, _ := fs.Glob(os.DirFS(dir), "*/.git")
	deeper, _ := fs.Glob(os.DirFS(dir), "[^.]*/*/.git")
	var listed []byte
	if info, err := os.Lstat(filepath.Join(dir, ".gitmodules")); err == nil && info.Mode().IsRegular() &&
		info.Size() < 1<<20 {
		listed, _ = os.ReadFile(filepath.Join(dir, ".gitmodules"))
	}
	for _, found := range submodule.FindAllSubmatch(listed, -1) {
		if name := string(found[1]); filepath.IsLocal(name) {
			names = append(names, filepath.Join(name, ".git"))
		}
	}
	names = append(names, deeper...)
	slices.Sort(names)
	return slices.Compact(names)
}

func (p *plan) isWritable(path string) bool {
	return slices.ContainsFunc(p.writable, func(dir string) bool { return folder.Within(path, dir) })
}

// mirrorGit puts a stand-in at the checkout's git folder. A folder that is no checkout gets one too, so that no .git
// that was made inside is ever obeyed outside.
func (p *plan) mirrorGit(ctx context.Context, top, dir string) error {
	m := &mirror.Mirror{Top: top, GitDir: filepath.Join(top, ".git"), Dir: dir}
	if folder.CheckoutTop(top) == "" {
		m.Dir += "-plain"
	} else {
		g := git.At(ctx, top)
		found := strings.Split(g.Run("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"), "\n")
		if g.Err != nil || len(found) != 2 {
			return cmp.Or(g.Err, errors.New("the path of the git folder has a line break"))
		}
		m.GitDir, m.Common, p.Mirror = snapshot.Resolved(found[0]), snapshot.Resolved(found[1]), m
		p.settings, _ = git.Config(ctx, top) // The mirror reports a broken config.
		if err := p.checkGitConfig(); err != nil {
			return err
		}
		p.showObjectsAndHooks()
	}
	info, err := os.Lstat(filepath.Join(top, ".git"))
	if err == nil && info.Mode()&os.ModeSymlink != 0 || p.isWritable(m.Common) && !p.isGuarded(m.Common) {
		return agents.Problemf(agents.CodeBadFolder, "The git folder of %s could be replaced from inside.", top).
			WithRemedy("Start the session in a worktree.")
	}
	p.Mounts = append(slices.DeleteFunc(p.Mounts, func(other box.Mount) bool { return other.To == m.GitDir }),
		box.Mount{From: m.Own(), To: m.GitDir, Write: true})
	return os.MkdirAll(m.Own(), 0o700)
}

func (p *plan) isGuarded(path string) bool {
	return slices.ContainsFunc(p.Mounts, func(m box.Mount) bool { return m.To == path && !m.Write })
}

// checkGitConfig refuses a checkout from which git's own config could be changed.
func (p *plan) checkGitConfig() error {
	from := func(dir, path string) string {
		if path = folder.ExpandHome(path, p.home); filepath.IsAbs(path) {
			return path
		}
		return dir + "/" + path
	}
	for _, s := range p.settings {
		files := []string{from(p.Mirror.Top, s.File)}
		if strings.HasPrefix(s.Key, "include") && strings.HasSuffix(s.Key, ".path") {
			files = append(files, from(filepath.Dir(files[0]), s.Value))
		}
		for _, file := range files {
			if resolved, _ := follow(file); !strings.HasSuffix(s.File, ":") && p.isExposed(file) &&
				!folder.Within(resolved, p.Mirror.Common) {
				return errExposed("Git's config", resolved)
			}
		}
	}
	return nil
}

func errExposed(what, path string) error {
	return agents.Problemf(agents.CodeBadFolder, "%s, %s, lies in this session's folders, where it could be changed.",
		what, path).
		WithRemedy("Start the session in a worktree, or in another folder.")
}

// shownAt is where a folder appears inside. macOS can show one only where it is.
func shownAt(dir, inside string) string {
	if runtime.GOOS == "darwin" {
		return dir
	}
	return inside
}

func (p *plan) showObjectsAndHooks() {
	m := p.Mirror
	hooks, objects := filepath.Join(m.Common, "hooks"), filepath.Join(m.Common, "objects")
	for _, s := range p.settings {
		if s.Key == "core.hookspath" {
			hooks = folder.ExpandHome(s.Value, p.home)
		}
	}
	objects, modules := snapshot.Resolved(objects), filepath.Join(m.GitDir, "modules")
	m.Objects, m.Hooks = shownAt(objects, "/run/perch/objects"), "/run/perch/hooks"
	p.Mounts = append(p.Mounts, box.Mount{From: objects, To: m.Objects},
		box.Mount{From: modules, To: modules, Guarded: true})
	if filepath.IsLocal(hooks) {
		p.hooks = filepath.Join(m.Top, hooks)
		p.hooksOutside = p.hooks
	} else {
		if !filepath.IsAbs(hooks) {
			hooks = filepath.Join(m.Top, hooks)
		}
		// One that lies in the checkout is taken as it is named, since an agent could make it a link.
		from := filepath.Clean(hooks)
		if folder.Within(from, m.Common) || !p.isWritable(from) {
			from = snapshot.Resolved(from)
		}
		m.Hooks = shownAt(from, m.Hooks)
		p.Mounts = append(p.Mounts, box.Mount{From: from, To: m.Hooks, Guarded: true})
		p.hooks, p.hooksOutside = m.Hooks, from
	}
	borrowed, _ := os.ReadFile(filepath.Join(objects, "info", "alternates"))
	p.show(strings.Split(string(borrowed), "\n")...)
}
