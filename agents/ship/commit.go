package ship

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/git"
	"perch/agents/worktree"
)

// maxScript is below what a system takes as one argument.
const maxScript = 120 << 10

func (s *Service) planCommit(ctx context.Context, c *checkout, request *StepRequest) (p plan, err error) {
	message := strings.TrimSpace(strings.ReplaceAll(request.Message, "\r\n", "\n"))
	if message == "" {
		message = s.draftMessage(ctx, c)
	} else if strings.ContainsRune(message, 0) {
		return p, agents.Problemf(agents.CodeInvalid, "The message holds a NUL character.").WithRemedy("Take it out.")
	}
	chosen, err := c.choose(request.Files)
	if err != nil {
		return p, err
	}
	request.Message, request.Files = message, nil
	subject, _, _ := strings.Cut(message, "\n")
	shown, commit := git.Line("commit", "-m", agents.Shorten(subject, 200)), []string{"commit", "-m", message}
	switch all := len(chosen) == len(c.files); {
	case all && c.UnderWay != "":
		return running(shown, "git add -u", git.Line(commit...)), nil
	case all && c.whole:
		return running(shown, "git add -A", git.Line(commit...)), nil
	case c.UnderWay != "":
		return p, agents.Problemf(agents.CodeInvalid, "A %s is committed whole.", c.UnderWay).
			WithRemedy("Tick every file.")
	}
	only, err := c.limitTo(chosen)
	lines := []string{git.Line(append(commit, only...)...)}
	if unstaged := pathspecs(chosen, func(file git.Uncommitted) bool { return file.Disk != ' ' }); len(unstaged) > 0 {
		lines = slices.Insert(lines, 0, git.Line(append([]string{"add", "-A", "--"}, unstaged...)...))
	}
	if p = running(shown, lines...); len(p.script) > maxScript {
		return p, agents.Problemf(agents.CodeTooLarge, "These are too many files to name one by one.").
			WithRemedy("Commit fewer at a time, or run `!git add -A . && git commit -m TEXT`.")
	}
	return p, err
}

// choose takes no path to mean all.
func (c *checkout) choose(paths []string) ([]git.Uncommitted, error) {
	for _, path := range paths {
		if !slices.ContainsFunc(c.files, func(file git.Uncommitted) bool { return file.Path == path }) {
			return nil, agents.Problemf(worktree.CodeStale, "%s has nothing to commit.", path).
				WithRemedy("Choose from the uncommitted files, with their paths from the top of the checkout.")
		}
	}
	return slices.DeleteFunc(slices.Clone(c.files), func(file git.Uncommitted) bool {
		return len(paths) > 0 && !slices.Contains(paths, file.Path)
	}), nil
}

// limitTo is the arguments that keep what else is staged out of a commit. git then takes the chosen files from the
// disk, and so would commit one that is being untracked, such as a secret.
func (c *checkout) limitTo(chosen []git.Uncommitted) ([]string, error) {
	staged := func(file git.Uncommitted) bool { return !file.Untracked() && file.Staged != ' ' }
	if len(pathspecs(c.git.Status(), staged)) == len(pathspecs(chosen, staged)) {
		return nil, nil
	}
	for _, file := range chosen {
		if _, err := os.Lstat(filepath.Join(c.git.Dir, file.Path)); file.Staged == 'D' && err == nil {
			return nil, agents.Problemf(agents.CodeInvalid,
				"%s is being untracked, which git cannot commit apart from other staged files.", file.Path).
				WithRemedy("Commit all that is staged together, or leave this file for later.")
		}
	}
	return append([]string{"--only", "--"}, pathspecs(chosen, func(git.Uncommitted) bool { return true })...), nil
}

func pathspecs(files []git.Uncommitted, wanted func(git.Uncommitted) bool) (specs []string) {
	for _, file := range files {
		if wanted(file) {
			specs = append(specs, ":(literal)"+file.Path)
		}
	}
	return specs
}
