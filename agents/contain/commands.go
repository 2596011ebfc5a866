package contain

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tailscale.com/atomicfile"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/git"
	"perch/agents/shell"
	"perch/agents/snapshot"
)

// Wrapper is the words to put before a command of a session, or nil if that is not contained. environ is the command's.
func (s *Service) Wrapper(ctx context.Context, state agents.Session, environ []string) ([]string, error) {
	if !state.Spec.IsContained() {
		return nil, nil
	}
	p, err := s.planFor(ctx, state, environ)
	if err != nil {
		return nil, err
	}
	return p.Wrapper(s.Program), nil
}

// gitHooks are those that the owner's commit, merge, switch or push may run.
var gitHooks = []string{
	"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "pre-merge-commit", "post-merge", "post-checkout",
	"post-rewrite", "pre-rebase", "pre-push",
}

// GitSettings keep the owner's own git, which has their keys, from running anything of a contained checkout outside a
// box. They are nil for any other. A worktree stays a contained checkout, whatever becomes of its session, so state may
// have only a folder.
func (s *Service) GitSettings(ctx context.Context, state agents.Session, environ []string) ([][2]string, error) {
	top := topOf(state.Spec.Dir)
	_, never := os.Stat(s.mirrorDir(top))
	if !state.Spec.IsContained() && (never != nil || !folder.Within(top, snapshot.Resolved(s.Dir))) {
		return nil, nil
	}
	p, err := s.planFor(ctx, state, environ)
	if err != nil || p.Mirror == nil {
		return nil, err
	}
	if err := cmp.Or(p.Mirror.CheckAtRest(), p.checkPrograms(), p.Mirror.CheckNested(ctx)); err != nil {
		return nil, err
	}
	p.Hook = true
	dir := filepath.Join(p.Mirror.Dir, "hooks-"+state.ID)
	err = os.MkdirAll(dir, 0o700)
	for _, name := range gitHooks {
		// In another folder, as for a merge into the main checkout, a hook would have to run outside.
		stub := "#!/bin/sh\n" + shell.Line("test", "-x", filepath.Join(p.hooksOutside, name)) + " || exit 0\n" +
			`[ "$(pwd -P)" = ` + shell.Line(p.Mirror.Top) + " ] || " +
			`{ echo "perch: the hook ` + name + ` was not run outside the contained checkout" >&2; exit 0; }` + "\n" +
			"exec " + shell.Line(p.Wrapper(s.Program)...) + " " +
			shell.Line("/usr/bin/env", filepath.Join(p.hooks, name)) + ` "$@"` + "\n"
		if name == "pre-push" && p.isLFSHook(filepath.Join(p.hooksOutside, name)) {
			stub = "#!/bin/sh\nexec git lfs pre-push \"$@\"\n"
		}
		err = errors.Join(err, atomicfile.WriteFile(filepath.Join(dir, name), []byte(stub), 0o700))
	}
	var writable []string
	for _, m := range p.Mounts {
		if m.Write && m.From != "" {
			writable = append(writable, snapshot.Resolved(m.From))
		}
	}
	shut, failure := git.Shut(dir, writable...)
	const off = "false"
	return append(shut, [][2]string{
		{"core.hooksPath", dir}, {"core.fsmonitor", off}, {"submodule.recurse", off}, {"fetch.recurseSubmodules", off},
		{"push.recurseSubmodules", "no"}, {"status.submoduleSummary", off},
	}...), errors.Join(err, failure)
}

// isLFSHook reports whether a hook is the one by which Git LFS uploads, and the checkout has no say in where to.
func (p *plan) isLFSHook(path string) bool {
	if _, missing := os.Lstat(filepath.Join(p.Mirror.Top, ".lfsconfig")); missing == nil ||
		p.isExposed(path) && !folder.Within(path, p.Mirror.Common) {
		return false
	}
	script, _ := os.ReadFile(path)
	return strings.Count(string(script), "\n") <= 3 && strings.HasSuffix(string(script), "\ngit lfs pre-push \"$@\"\n")
}

// runners find their programs in the folder that they are started in.
var runners = []string{"npx", "npm", "pnpm", "yarn", "bun", "bunx", "make", "uv", "poetry", "bundle", "go", "cargo"}

// checkPrograms refuses a filter, a merge driver or the like that would run a file of the checkout.
func (p *plan) checkPrograms() error {
	for _, s := range p.settings {
		runsIt := func(word string) bool {
			word = strings.Trim(word, `!"'`)
			_, missing := os.Lstat(filepath.Join(p.Mirror.Top, word))
			return slices.Contains(runners, word) || strings.HasPrefix(word, "./") ||
				filepath.IsAbs(word) && p.isExposed(word) ||
				missing == nil && filepath.IsLocal(word) && strings.ContainsAny(word, "/.")
		}
		if git.NamesProgram(s.Key) &&
			(strings.HasPrefix(s.Key, "hook.") || slices.ContainsFunc(strings.Fields(s.Value), runsIt)) {
			return agents.Problemf(agents.CodeUntrusted,
				"git's setting %s would run the agent's files outside the container.", s.Key).
				WithRemedy("Commit with `!git commit`. For other steps, read the changes and use Run outside.")
		}
	}
	return nil
}
