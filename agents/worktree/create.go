package worktree

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/git"
	"perch/agents/project"
)

// plan is a worktree on its way to being made.
type plan struct {
	Worktree
	*git.Repo // in the checkout that it is made from
	project   project.Project
	remote    string

	start   string // a commit
	unnamed bool
	setup   string
	notices []*agents.Problem
}

// create makes a worktree, and returns the place in it that corresponds to dir. w needs only its id, and title names
// a branch that the request does not.
func (s *Service) create(
	ctx context.Context, w Worktree, dir, title string, request agents.NewWorktree,
) (string, error) {
	root, checkout := folder.CheckoutTop(dir), folder.Checkout(dir)
	if checkout.Repository == "" {
		return "", agents.Problemf(agents.CodeBadFolder, "%s is not in a git repository.", dir).
			WithRemedy("Choose a repository, or start without a worktree.")
	}
	release, err := s.locks.Take(ctx, checkout.Repository)
	if err != nil {
		return "", err
	}
	defer release()
	p := &plan{Worktree: w, Repo: git.Open(ctx, root), project: s.Projects.At(dir)}
	p.Repository, p.Base = checkout.Repository, cmp.Or(strings.TrimSpace(request.Base), p.project.Base, checkout.Branch)
	p.Path = cmp.Or(p.Path, filepath.Join(s.Dir, "worktrees", w.ID[:8], filepath.Base(checkout.Repository)))
	p.remote = p.RemoteOf(p.Base)
	switch from := strings.TrimSpace(request.From); {
	case from != "" && request.Pull != 0, (from != "" || request.Pull != 0) && strings.TrimSpace(request.Branch) != "":
		err = agents.Problemf(agents.CodeInvalid, "A worktree has one branch.").
			WithRemedy("Give a new branch, an existing one or a pull request.")
	case request.Pull != 0:
		err = s.fromPull(ctx, p, request.Pull)
	case from != "":
		err = s.fromBranch(ctx, p, from)
	default:
		err = s.fromBase(ctx, p, strings.Join(strings.Fields(request.Branch), "-"), title)
	}
	if err = cmp.Or(p.Err, err); err != nil {
		return "", err
	}
	p.setup = cmp.Or(strings.TrimSpace(strings.ReplaceAll(request.Setup, "\r\n", "\n")), p.project.Setup)
	resolved, _ := filepath.EvalSymlinks(dir)
	below := strings.TrimPrefix(cmp.Or(resolved, dir), root)
	return filepath.Join(p.Path, below), s.add(ctx, p, below)
}

func (s *Service) add(ctx context.Context, p *plan, below string) error {
	// The row comes first, so that whatever a crash leaves can be discarded.
	if err := s.Store.Exec(ctx, `INSERT INTO worktrees (id, path, repository, branch, base, setup, unnamed, borrowed,
		pull) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`, p.ID, p.Path, p.Repository, p.Branch, p.Base, p.setup, p.unnamed,
		p.Borrowed, p.Pull); err != nil {
		return err
	}
	defer s.Changed("worktrees")
	// The files are written apart, since the config can differ by branch and folder.
	where := []string{"--no-track", "-b", p.Branch, p.Path, p.start}
	if p.Borrowed {
		where = []string{p.Path, p.Branch}
	}
	p.Run(append([]string{"worktree", "add", "--quiet", "--no-checkout"}, where...)...)
	err := p.Err
	if err == nil {
		inside := git.Open(ctx, p.Path)
		inside.Run("reset", "--quiet", "--hard", p.start)
		err = inside.Err
	}
	if err == nil {
		fillSubmodules(ctx, p.Dir, p.Path)
		err = os.MkdirAll(filepath.Join(p.Path, below), 0o777)
	}
	if err != nil {
		warn(ctx, s.remove(context.WithoutCancel(ctx), p.Worktree, p.Err == nil && !p.Borrowed))
		return err
	}
	if err := copyIgnored(ctx, p.Dir, p.Path, below, p.project.Copy); err != nil {
		p.notices = append(p.notices, agents.Problemf("not_copied", "Not all ignored files were copied: %v.", err).
			WithRemedy("Check the project's list of files to copy."))
	}
	notices, _ := json.Marshal(p.notices) // It always encodes.
	return s.Store.Exec(ctx, `UPDATE worktrees SET notices = ? WHERE id = ?`, string(notices), p.ID)
}

// checkName refuses a name that git would, or that it could take for something else.
func (p *plan) checkName(branch string) error {
	_, valid := p.Ask("check-ref-format", git.Heads+branch)
	if !valid || strings.EqualFold(branch, "HEAD") || branch == "@" || strings.HasPrefix(branch, "-") {
		return agents.Problemf(agents.CodeInvalid, "%q cannot be the name of a branch.", branch).
			WithRemedy("Use letters, digits, dashes and slashes.")
	}
	return nil
}

// checkFree refuses a name that a new branch cannot have. git cannot store one that is a folder of another.
func (p *plan) checkFree(branch string) error {
	for other := range strings.FieldsSeq(p.Run("for-each-ref", "--format=%(refname:lstrip=2)", git.Heads)) {
		if other == branch {
			return agents.Problemf(agents.CodeInvalid, "The branch %s exists already.", branch).
				WithRemedy("Choose another name, or start from that branch.")
		} else if strings.HasPrefix(other, branch+"/") || strings.HasPrefix(branch, other+"/") {
			return agents.Problemf(agents.CodeInvalid, "A branch %s cannot stand beside the branch %s.", branch, other).
				WithRemedy("Choose another name.")
		}
	}
	return p.checkName(branch)
}
