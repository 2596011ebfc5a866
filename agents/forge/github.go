package forge

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"slices"

	"github.com/google/go-github/v93/github"

	"perch/agents"
)

type gitHub struct {
	client *github.Client
	web    *http.Client
}

func newGitHub(api string, web *http.Client) (API, error) {
	client, err := github.NewClient(github.WithHTTPClient(web), github.WithURLs(&api, nil),
		github.WithDisableRateLimitCheck())
	return gitHub{client, web}, err
}

var fullPages = github.ListOptions{PerPage: 100}

func (g gitHub) User(ctx context.Context) (string, error) {
	user, _, err := g.client.Users.Get(ctx, "")
	return user.GetLogin(), err
}

func (g gitHub) Repositories(ctx context.Context) ([]ForgeRepository, error) {
	options := &github.RepositoryListByAuthenticatedUserOptions{Sort: "pushed", ListOptions: fullPages}
	return collect(g.client.Repositories.ListByAuthenticatedUserIter(ctx, options),
		func(r *github.Repository) (ForgeRepository, bool) {
			return ForgeRepository{r.GetFullName(), r.GetDescription(), r.GetCloneURL()}, !r.GetArchived()
		})
}

func (g gitHub) MergeMethods(ctx context.Context, repo Name) ([]string, error) {
	r, _, err := g.client.Repositories.Get(ctx, repo.Owner, repo.Repo)
	return allowed("", r.GetAllowMergeCommit(), r.GetAllowSquashMerge(), r.GetAllowRebaseMerge()), err
}

func gitHubIssue(i *github.Issue) (Issue, bool) {
	return Issue{i.GetNumber(), i.GetTitle(), link(i.GetHTMLURL()), i.GetBody()}, i != nil && !i.IsPullRequest()
}

func (g gitHub) Issues(ctx context.Context, repo Name) ([]Issue, error) {
	options := &github.IssueListByRepoOptions{State: Open, ListOptions: fullPages}
	return collect(g.client.Issues.ListByRepoIter(ctx, repo.Owner, repo.Repo, options), gitHubIssue)
}

func (g gitHub) Issue(ctx context.Context, repo Name, number int) (Issue, error) {
	found, _, err := g.client.Issues.Get(ctx, repo.Owner, repo.Repo, number)
	issue, _ := gitHubIssue(found)
	return issue, err
}

func gitHubPull(p *github.PullRequest) Pull {
	pull := Pull{
		Number: p.GetNumber(), Title: p.GetTitle(), URL: link(p.GetHTMLURL()), State: p.GetState(), Draft: p.GetDraft(),
		Base: p.GetBase().GetRef(), Branch: p.GetHead().GetRef(), From: p.GetHead().GetRepo().GetFullName(),
		Commit: p.GetHead().GetSHA(), Conflicts: p.GetMergeableState() == "dirty",
	}
	if p.GetMerged() || !p.GetMergedAt().IsZero() {
		pull.State = Merged
	}
	return pull
}

func (g gitHub) Pulls(ctx context.Context, repo Name) ([]Pull, error) {
	options := &github.PullRequestListOptions{State: Open, ListOptions: fullPages}
	return collect(g.client.PullRequests.ListIter(ctx, repo.Owner, repo.Repo, options),
		func(p *github.PullRequest) (Pull, bool) { return gitHubPull(p), true })
}

func (g gitHub) Pull(ctx context.Context, repo Name, number int) (Pull, error) {
	found, _, err := g.client.PullRequests.Get(ctx, repo.Owner, repo.Repo, number)
	return gitHubPull(found), err
}

func (g gitHub) Open(ctx context.Context, repo Name, p NewPull) (Pull, error) {
	made, _, err := g.client.PullRequests.Create(ctx, repo.Owner, repo.Repo,
		github.CreatePullRequest{Title: &p.Title, Body: &p.Body, Base: p.Base, Head: p.head(repo)})
	return gitHubPull(made), err
}

func (g gitHub) Checks(ctx context.Context, repo Name, commit string) ([]PullCheck, error) {
	runs, runsErr := collect(g.client.Checks.ListCheckRunsForRefIter(ctx, repo.Owner, repo.Repo, commit,
		&github.ListCheckRunsOptions{ListOptions: fullPages}), func(r *github.CheckRun) (PullCheck, bool) {
		check := PullCheck{Name: r.GetName(), State: stateOf(r.GetConclusion()), URL: link(r.GetHTMLURL()),
			Detail: agents.Head(cmp.Or(r.GetOutput().GetSummary(), r.GetOutput().GetTitle()), 1000)}
		if r.GetApp().GetSlug() == "github-actions" {
			check.Job = r.GetID()
		}
		return check, true
	})
	options := fullPages
	statuses, err := collect(g.client.Repositories.ListCombinedStatusIter(ctx, repo.Owner, repo.Repo, commit, &options),
		func(s *github.RepoStatus) (PullCheck, bool) {
			return PullCheck{Name: s.GetContext(), State: stateOf(s.GetState()), Detail: s.GetDescription(),
				URL: link(s.GetTargetURL())}, true
		})
	return append(runs, statuses...), cmp.Or(runsErr, err)
}

func (g gitHub) Log(ctx context.Context, repo Name, _ string, check PullCheck) (string, error) {
	if check.Job == 0 {
		return "", nil
	}
	address, _, err := g.client.Actions.GetWorkflowJobLogs(ctx, repo.Owner, repo.Repo, check.Job, 1)
	if err != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(forLog(ctx), http.MethodGet, address.String(), nil)
	if err != nil {
		return "", err
	}
	response, err := g.web.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return string(text), err
}

func (g gitHub) Comments(ctx context.Context, repo Name, number int) ([]PullComment, error) {
	options := fullPages
	reviews, reviewsErr := collect(g.client.PullRequests.ListReviewsIter(ctx, repo.Owner, repo.Repo, number, &options),
		func(r *github.PullRequestReview) (PullComment, bool) {
			c, said := comment("review", r.GetID(), PullComment{Author: r.GetUser().GetLogin(), Text: r.GetBody()})
			return c, said && (r.GetState() == "COMMENTED" || r.GetState() == "CHANGES_REQUESTED")
		})
	lines, linesErr := collect(g.client.PullRequests.ListCommentsIter(ctx, repo.Owner, repo.Repo, number,
		&github.PullRequestListCommentsOptions{ListOptions: fullPages}),
		func(c *github.PullRequestComment) (PullComment, bool) {
			return comment("line", c.GetID(), PullComment{Author: c.GetUser().GetLogin(), Text: c.GetBody(),
				Path: c.GetPath(), Line: cmp.Or(c.GetLine(), c.GetOriginalLine())})
		})
	others, err := collect(g.client.Issues.ListCommentsIter(ctx, repo.Owner, repo.Repo, number,
		&github.IssueListCommentsOptions{ListOptions: fullPages}), func(c *github.IssueComment) (PullComment, bool) {
		made, said := comment("note", c.GetID(), PullComment{Author: c.GetUser().GetLogin(), Text: c.GetBody()})
		return made, said && c.GetUser().GetType() != "Bot" // Bots report deployments and coverage here.
	})
	return slices.Concat(reviews, lines, others), cmp.Or(reviewsErr, linesErr, err)
}

func (g gitHub) Merge(ctx context.Context, repo Name, number int, commit, method string) error {
	_, _, err := g.client.PullRequests.Merge(ctx, repo.Owner, repo.Repo, number, "",
		&github.PullRequestOptions{SHA: commit, MergeMethod: method})
	return err
}
