package contain

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"tailscale.com/atomicfile"

	"perch/agents"
	"perch/agents/contain/box"
	"perch/agents/git"
	"perch/agents/shell"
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
// box. They are nil for a session that is not contained.
func (s *Service) GitSettings(ctx context.Context, state agents.Session, environ []string) ([][2]string, error) {
	if !state.Spec.IsContained() {
		return nil, nil
	}
	p, err := s.planFor(ctx, state, environ)
	if err != nil || p.Mirror == nil {
		return nil, err
	}
	nested, key, err := git.NestedProgram(ctx, p.Mirror.Top)
	if err != nil {
		return nil, err
	} else if key != "" {
		return nil, agents.Problemf(agents.CodeUntrusted,
			"%s is a repository whose config sets %s, which your git would obey outside the container.", nested, key).
			WithRemedy("Remove that setting or that repository, and take the step again.")
	}
	p.Hook = true
	dir := filepath.Join(box.SessionDir(s.state, state.ID), "hooks")
	err = os.MkdirAll(dir, 0o700)
	for _, name := range gitHooks {
		// In another folder, as for a merge into the main checkout, a hook would have to run outside.
		stub := "#!/bin/sh\n" + shell.Line("test", "-x", filepath.Join(p.hooksOutside, name)) + " || exit 0\n" +
			`[ "$(pwd -P)" = ` + shell.Line(p.Mirror.Top) + " ] || " +
			`{ echo "perch: the hook ` + name + ` was not run outside the contained checkout" >&2; exit 0; }` + "\n" +
			"exec " + shell.Line(p.Wrapper(s.Program)...) + " " +
			shell.Line("/usr/bin/env", filepath.Join(p.hooks, name)) + ` "$@"` + "\n"
		err = errors.Join(err, atomicfile.WriteFile(filepath.Join(dir, name), []byte(stub), 0o700))
	}
	const off = "false"
	return [][2]string{
		{"core.hooksPath", dir}, {"core.fsmonitor", off}, {"submodule.recurse", off}, {"fetch.recurseSubmodules", off},
		{"push.recurseSubmodules", "no"}, {"status.submoduleSummary", off},
	}, err
}
