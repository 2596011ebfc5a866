package project

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/forge"
	"perch/agents/git"
)

// Sources are what a session can start from.
type Sources struct {
	Branches []string        `json:"branches" doc:"The 200 latest that are here or were fetched, less the folder's own."`
	Pulls    []forge.Pull    `json:"pulls" doc:"Those that are open."`
	Issues   []forge.Issue   `json:"issues" doc:"Those that are open."`
	Problem  *agents.Problem `json:"problem,omitempty" doc:"Why the forge's lists are missing."`
}

// IssuePrompt is a first prompt, for the person to read and send.
type IssuePrompt struct {
	Title  string `json:"title"`
	Prompt string `json:"prompt"`
}

func (s *Service) open(ctx context.Context, typed string) (g *git.Repo, remote string, err error) {
	dir, err := folder.Existing(typed)
	if err != nil {
		return nil, "", err
	}
	top := folder.CheckoutTop(dir)
	if top == "" {
		return nil, "", agents.Problemf(agents.CodeBadFolder, "%s is not in a git repository.", dir).
			WithRemedy("Choose a repository.")
	}
	g = git.At(ctx, top)
	return g, g.RemoteOf(cmp.Or(s.At(dir).Base, folder.Checkout(dir).Branch)), g.Err
}

func (s *Service) sources(ctx context.Context, dir string) (Sources, error) {
	g, remote, err := s.open(ctx, dir)
	if err != nil {
		return Sources{}, err
	}
	found := Sources{Branches: []string{}, Pulls: []forge.Pull{}, Issues: []forge.Issue{}}
	own, tracking := folder.Checkout(g.Dir).Branch, git.Tracking(remote, "")
	for ref := range strings.FieldsSeq(g.Run("for-each-ref", "--count=200", "--sort=-committerdate",
		"--format=%(refname)", git.Heads, tracking)) {
		name := strings.TrimPrefix(strings.TrimPrefix(ref, git.Heads), tracking)
		if name != "HEAD" && name != own && !slices.Contains(found.Branches, name) {
			found.Branches = append(found.Branches, name)
		}
	}
	if repo := s.Forges.Locate(g.Addresses(remote)...); repo != nil {
		pulls, pullsErr := repo.Pulls(ctx, repo.Name)
		issues, err := repo.Issues(ctx, repo.Name)
		if agents.HasCode(err, agents.CodeNotFound) {
			err = nil // Its issues are switched off.
		}
		for i := range pulls {
			pulls[i].Fork = !repo.Is(pulls[i].From)
		}
		found.Pulls, found.Issues = append(found.Pulls, pulls...), append(found.Issues, issues...)
		found.Problem = forge.ProblemOf(cmp.Or(pullsErr, err))
	} else if remote != "" {
		found.Problem = forge.NotConnected()
	}
	return found, g.Err
}

func (s *Service) issuePrompt(ctx context.Context, dir string, number int) (IssuePrompt, error) {
	g, remote, err := s.open(ctx, dir)
	if err != nil {
		return IssuePrompt{}, err
	}
	repo := s.Forges.Locate(g.Addresses(remote)...)
	if repo == nil {
		return IssuePrompt{}, forge.NotConnected()
	}
	issue, err := repo.Issue(ctx, repo.Name, number)
	text := strings.TrimSpace(issue.Title + "\n\n" + agents.Head(issue.Body, 64<<10))
	return IssuePrompt{
		Title:  agents.Shorten(agents.OneLine(issue.Title), 100),
		Prompt: fmt.Sprintf("Work on issue #%d.\n\n%s\n\n%s", number, forge.Caution, forge.Quoted(text)),
	}, err
}
