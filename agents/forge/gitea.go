package forge

import (
	"cmp"
	"context"
	"iter"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"code.gitea.io/sdk/gitea"

	"perch/agents"
)

// giteaAPI serves Forgejo too.
type giteaAPI struct {
	root string
	web  *http.Client
}

// in is a client for one call, since a client holds its context.
func (g giteaAPI) in(ctx context.Context) *gitea.Client {
	// With no version to ask for, it cannot fail.
	client, _ := gitea.NewClient(g.root, gitea.SetHTTPClient(g.web), gitea.SetContext(ctx), gitea.SetGiteaVersion(""))
	return client
}

// pages goes on while the forge says that there is more. Some routes only count their entries.
func pages[T any](list func(gitea.ListOptions) ([]T, *gitea.Response, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for page, seen := 1, 0; ; page++ {
			entries, response, err := list(gitea.ListOptions{Page: page, PageSize: 50})
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, entry := range entries {
				if seen++; !yield(entry, nil) {
					return
				}
			}
			total, _ := strconv.Atoi(response.Header.Get("X-Total-Count"))
			if len(entries) == 0 || response.NextPage == 0 && seen >= total {
				return
			}
		}
	}
}

func loginOf(user *gitea.User) string { return cmp.Or(user, &gitea.User{}).UserName }

func (g giteaAPI) User(ctx context.Context) (string, error) {
	user, _, err := g.in(ctx).GetMyUserInfo()
	return loginOf(user), err
}

func (g giteaAPI) Repositories(ctx context.Context) ([]ForgeRepository, error) {
	return collect(pages(func(page gitea.ListOptions) ([]*gitea.Repository, *gitea.Response, error) {
		return g.in(ctx).ListMyRepos(gitea.ListReposOptions{ListOptions: page})
	}), func(r *gitea.Repository) (ForgeRepository, bool) {
		return ForgeRepository{r.FullName, r.Description, r.CloneURL}, !r.Archived
	})
}

func (g giteaAPI) MergeMethods(ctx context.Context, repo Name) ([]string, error) {
	r, _, err := g.in(ctx).GetRepo(repo.Owner, repo.Repo)
	if err != nil {
		return nil, err
	}
	return allowed(string(r.DefaultMergeStyle), r.AllowMerge, r.AllowSquash, r.AllowRebase), nil
}

func giteaIssue(i *gitea.Issue) Issue { return Issue{int(i.Index), i.Title, link(i.HTMLURL), i.Body} }

func (g giteaAPI) Issues(ctx context.Context, repo Name) ([]Issue, error) {
	return collect(pages(func(page gitea.ListOptions) ([]*gitea.Issue, *gitea.Response, error) {
		return g.in(ctx).ListRepoIssues(repo.Owner, repo.Repo,
			gitea.ListIssueOption{ListOptions: page, State: gitea.StateOpen, Type: gitea.IssueTypeIssue})
	}), func(i *gitea.Issue) (Issue, bool) { return giteaIssue(i), true })
}

func (g giteaAPI) Issue(ctx context.Context, repo Name, number int) (Issue, error) {
	found, _, err := g.in(ctx).GetIssue(repo.Owner, repo.Repo, int64(number))
	if err != nil {
		return Issue{}, err
	}
	return giteaIssue(found), nil
}

// giteaPull leaves Conflicts unset: Gitea also calls one not mergeable while it is still looking.
func giteaPull(p *gitea.PullRequest) Pull {
	p = cmp.Or(p, &gitea.PullRequest{})
	base, head := cmp.Or(p.Base, &gitea.PRBranchInfo{}), cmp.Or(p.Head, &gitea.PRBranchInfo{})
	pull := Pull{
		Number: int(p.Index), Title: p.Title, URL: link(p.HTMLURL), State: string(p.State), Draft: p.Draft,
		Base: base.Ref, Branch: head.Name, From: cmp.Or(head.Repository, &gitea.Repository{}).FullName,
		Commit: head.Sha,
	}
	if p.HasMerged {
		pull.State = Merged
	}
	return pull
}

func (g giteaAPI) Pulls(ctx context.Context, repo Name) ([]Pull, error) {
	return collect(pages(func(page gitea.ListOptions) ([]*gitea.PullRequest, *gitea.Response, error) {
		return g.in(ctx).ListRepoPullRequests(repo.Owner, repo.Repo,
			gitea.ListPullRequestsOptions{ListOptions: page, State: gitea.StateOpen})
	}), func(p *gitea.PullRequest) (Pull, bool) { return giteaPull(p), true })
}

func (g giteaAPI) Pull(ctx context.Context, repo Name, number int) (Pull, error) {
	found, _, err := g.in(ctx).GetPullRequest(repo.Owner, repo.Repo, int64(number))
	return giteaPull(found), err
}

// patiently repeats a call that Gitea refuses for a moment after a push.
func patiently(ctx context.Context, early func(error) bool, call func() error) error {
	for tries := 1; ; tries++ {
		if err := call(); err == nil || !early(err) || tries == 10 {
			return err
		}
		select {
		case <-time.After(500 * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (g giteaAPI) Open(ctx context.Context, repo Name, p NewPull) (Pull, error) {
	var made *gitea.PullRequest
	unknown := func(err error) bool { return agents.HasCode(err, agents.CodeNotFound) }
	err := patiently(ctx, unknown, func() (err error) {
		made, _, err = g.in(ctx).CreatePullRequest(repo.Owner, repo.Repo,
			gitea.CreatePullRequestOption{Title: p.Title, Body: p.Body, Base: p.Base, Head: p.head(repo)})
		return err
	})
	return giteaPull(made), err
}

// Checks takes the last status of each name.
func (g giteaAPI) Checks(ctx context.Context, repo Name, commit string) ([]PullCheck, error) {
	statuses, err := collect(pages(func(page gitea.ListOptions) ([]*gitea.Status, *gitea.Response, error) {
		return g.in(ctx).ListStatuses(repo.Owner, repo.Repo, commit, gitea.ListStatusesOption{ListOptions: page})
	}), func(s *gitea.Status) (*gitea.Status, bool) { return s, true })
	slices.SortFunc(statuses, func(a, b *gitea.Status) int {
		return cmp.Or(strings.Compare(a.Context, b.Context), cmp.Compare(b.ID, a.ID))
	})
	checks := []PullCheck{}
	for _, s := range slices.CompactFunc(statuses, func(a, b *gitea.Status) bool { return a.Context == b.Context }) {
		checks = append(checks, PullCheck{
			Name: s.Context, State: stateOf(string(s.State)), Detail: s.Description, URL: link(s.TargetURL),
		})
	}
	return checks, err
}

// Log finds a job of Gitea Actions by its status, which is named "workflow / job (event)".
func (g giteaAPI) Log(ctx context.Context, repo Name, commit string, check PullCheck) (string, error) {
	runs, _, err := g.in(ctx).ListRepoActionRuns(repo.Owner, repo.Repo,
		gitea.ListRepoActionRunsOptions{HeadSHA: commit})
	if err != nil {
		return "", err
	}
	for _, run := range runs.WorkflowRuns {
		jobs, _, err := g.in(ctx).ListRepoActionRunJobs(repo.Owner, repo.Repo, run.ID,
			gitea.ListRepoActionJobsOptions{})
		if err != nil {
			return "", err
		}
		for _, job := range jobs.Jobs {
			if strings.Contains(check.Name, " / "+job.Name+" (") && stateOf(job.Conclusion) == Failed {
				text, _, err := g.in(forLog(ctx)).GetRepoActionJobLogs(repo.Owner, repo.Repo, job.ID)
				return string(text), err
			}
		}
	}
	return "", nil
}

func (g giteaAPI) Comments(ctx context.Context, repo Name, number int) ([]PullComment, error) {
	client, index, all := g.in(ctx), int64(number), []PullComment{}
	add := func(c PullComment, said bool) {
		if said {
			all = append(all, c)
		}
	}
	reviews, err := collect(pages(func(page gitea.ListOptions) ([]*gitea.PullReview, *gitea.Response, error) {
		return client.ListPullReviews(repo.Owner, repo.Repo, index, gitea.ListPullReviewsOptions{ListOptions: page})
	}), func(r *gitea.PullReview) (*gitea.PullReview, bool) {
		return r, r.State != gitea.ReviewStatePending && !r.Dismissed
	})
	if err != nil {
		return nil, err
	}
	for _, r := range reviews {
		if r.State != gitea.ReviewStateApproved {
			add(comment("review", r.ID, PullComment{Author: loginOf(r.Reviewer), Text: r.Body}))
		}
		if r.CodeCommentsCount == 0 {
			continue
		}
		lines, _, err := client.ListPullReviewComments(repo.Owner, repo.Repo, index, r.ID)
		if err != nil {
			return nil, err
		}
		for _, c := range slices.DeleteFunc(lines, func(c *gitea.PullReviewComment) bool { return c.Resolver != nil }) {
			add(comment("line", c.ID, PullComment{
				Author: loginOf(c.Reviewer), Text: c.Body, Path: c.Path, Line: int(cmp.Or(c.LineNum, c.OldLineNum)),
			}))
		}
	}
	// This list is not paged.
	notes, _, err := client.ListIssueComments(repo.Owner, repo.Repo, index, gitea.ListIssueCommentOptions{})
	for _, c := range notes {
		add(comment("note", c.ID, PullComment{Author: loginOf(c.Poster), Text: c.Body}))
	}
	return all, err
}

func (g giteaAPI) Merge(ctx context.Context, repo Name, number int, commit, method string) error {
	looking := func(err error) bool { return strings.Contains(err.Error(), "try again later") }
	return patiently(ctx, looking, func() error {
		_, _, err := g.in(ctx).MergePullRequest(repo.Owner, repo.Repo, int64(number),
			gitea.MergePullRequestOption{Style: gitea.MergeStyle(method), HeadCommitId: commit})
		return err
	})
}
