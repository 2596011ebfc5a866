package forgetest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/google/go-github/v93/github"
)

// pageSize is small, so that a short list has several pages.
const pageSize = 2

// call is one request, with the repository that it names.
type call struct {
	http.ResponseWriter
	*http.Request
	repo *repository
}

// refusal is a reply that is no success.
type refusal struct {
	status  int
	message string
}

func (g *GitHub) routes() http.Handler {
	mux := http.NewServeMux()
	const in = "/repos/" + User + "/{repo}"
	for pattern, handle := range map[string]func(call) any{
		"GET /user":       func(call) any { return &github.User{Login: new(User)} },
		"GET /user/repos": g.listRepositories,
		"GET " + in: func(call) any {
			return &github.Repository{AllowSquashMerge: new(true), AllowMergeCommit: new(false)}
		},
		"GET " + in + "/issues":                      func(c call) any { return page(c, c.repo.issues) },
		"GET " + in + "/issues/{n}":                  func(c call) any { return numbered(c, c.repo.issues) },
		"GET " + in + "/issues/{n}/comments":         func(call) any { return []*github.IssueComment{} },
		"GET " + in + "/pulls":                       g.listPulls,
		"POST " + in + "/pulls":                      g.openPull,
		"GET " + in + "/pulls/{n}":                   func(c call) any { return numbered(c, c.repo.currentPulls()) },
		"PUT " + in + "/pulls/{n}/merge":             g.merge,
		"GET " + in + "/pulls/{n}/reviews":           func(call) any { return []*github.PullRequestReview{} },
		"GET " + in + "/pulls/{n}/comments":          func(c call) any { return page(c, c.repo.comments[c.number()]) },
		"GET " + in + "/commits/{commit}/status":     func(call) any { return &github.CombinedStatus{} },
		"GET " + in + "/commits/{commit}/check-runs": listRuns,
		"GET " + in + "/actions/jobs/{n}/logs": func(c call) any {
			c.ResponseWriter.Header().Set("Location", g.logs.URL+"/"+c.PathValue("n"))
			return refusal{status: http.StatusFound}
		},
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { g.answer(w, r, handle) })
	}
	return mux
}

func (g *GitHub) answer(w http.ResponseWriter, r *http.Request, handle func(call) any) {
	g.mu.Lock()
	defer g.mu.Unlock()
	status := http.StatusOK
	defer func() { g.calls = append(g.calls, fmt.Sprint(r.Method, " ", r.URL.Path, " ", status)) }()
	var reply any
	switch c := (call{w, r, g.repos[r.PathValue("repo")]}); {
	case g.fault != nil:
		status = 0
		g.fault(w, r)
		return
	case r.Header.Get("Authorization") != "token "+gitHubToken:
		reply = refusal{http.StatusUnauthorized, "Bad credentials"}
	case c.repo == nil && r.PathValue("repo") != "":
		reply = refusal{http.StatusNotFound, "Not Found"}
	default:
		reply = handle(c)
	}
	if refused, is := reply.(refusal); is {
		status, reply = refused.status, &github.ErrorResponse{Message: refused.message}
	}
	body, _ := json.Marshal(reply) // go-github's types always encode.
	tag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(append(body, w.Header().Get("Link")...)))
	if w.Header().Set("ETag", tag); status == http.StatusOK && r.Header.Get("If-None-Match") == tag {
		status, body = http.StatusNotModified, nil
	}
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

func (c call) number() int {
	n, _ := strconv.Atoi(c.PathValue("n"))
	return n
}

// decode refuses a field that go-github's type lacks.
func (c call) decode(into any) bool {
	decoder := json.NewDecoder(c.Body)
	decoder.DisallowUnknownFields()
	return decoder.Decode(into) == nil
}

func page[T any](c call, all []T) []T {
	number, _ := strconv.Atoi(c.URL.Query().Get("page"))
	from := min(max(number-1, 0)*pageSize, len(all))
	if from+pageSize < len(all) {
		next := fmt.Sprintf(`<http://%s/api/v3%s?page=%d>; rel="next"`, c.Host, c.URL.Path, from/pageSize+2)
		c.ResponseWriter.Header().Set("Link", next)
	}
	return append([]T{}, all[from:min(from+pageSize, len(all))]...)
}

func numbered[T interface{ GetNumber() int }](c call, all []T) any {
	if i := slices.IndexFunc(all, func(one T) bool { return one.GetNumber() == c.number() }); i >= 0 {
		return all[i]
	}
	return refusal{http.StatusNotFound, "Not Found"}
}

func (g *GitHub) listRepositories(c call) any {
	var all []*github.Repository
	for _, name := range g.names {
		address := g.Address().Remote(name, false)
		all = append(all, &github.Repository{FullName: new(User + "/" + name), CloneURL: &address})
	}
	return page(c, all)
}

func listRuns(c call) any {
	results := &github.ListCheckRunsResults{}
	if run := c.repo.runs[c.PathValue("commit")]; run != nil {
		results.CheckRuns = append(results.CheckRuns, run)
	}
	return results
}

// currentPulls brings those that are open up to their branches.
func (r *repository) currentPulls() []*github.PullRequest {
	for _, p := range r.pulls {
		if p.GetState() == "open" {
			commit, _ := r.git("rev-parse", cmp.Or(p.Head.GetLabel(), p.Head.GetRef()))
			p.Head.SHA, p.MergeableState = &commit, new("clean")
			if _, conflict := r.git("merge-tree", "--write-tree", p.Base.GetRef(), commit); conflict != nil {
				p.MergeableState = new("dirty")
			}
		}
	}
	return r.pulls
}

func (g *GitHub) listPulls(c call) any {
	closed := func(p *github.PullRequest) bool { return p.GetState() != "open" }
	return page(c, slices.DeleteFunc(slices.Clone(c.repo.currentPulls()), closed))
}

func (g *GitHub) openPull(c call) any {
	var asked github.CreatePullRequest
	if !c.decode(&asked) || asked.GetTitle() == "" {
		return refusal{http.StatusUnprocessableEntity, "Validation Failed"}
	} else if count, _ := c.repo.git("rev-list", "--count", asked.Base+".."+asked.Head); count == "" || count == "0" {
		return refusal{http.StatusUnprocessableEntity, "No commits between " + asked.Base + " and " + asked.Head}
	}
	if slices.ContainsFunc(c.repo.pulls, func(p *github.PullRequest) bool {
		return p.GetState() == "open" && p.Head.GetRef() == asked.Head
	}) {
		return refusal{http.StatusUnprocessableEntity, "A pull request already exists"}
	}
	number, name := len(c.repo.pulls)+len(c.repo.issues)+1, User+"/"+c.PathValue("repo")
	c.repo.pulls = append(c.repo.pulls, &github.PullRequest{
		Number: &number, State: new("open"), Title: asked.Title, Body: asked.Body,
		HTMLURL: new(fmt.Sprintf("%s/%s/pull/%d", g.api.URL, name, number)),
		Base:    &github.PullRequestBranch{Ref: &asked.Base},
		Head:    &github.PullRequestBranch{Ref: &asked.Head, Repo: &github.Repository{FullName: &name}},
	})
	return c.repo.currentPulls()[len(c.repo.pulls)-1]
}

// merge squashes, which is all that its repositories allow.
func (g *GitHub) merge(c call) any {
	var asked struct {
		SHA    string
		Method string `json:"merge_method"`
	}
	p, found := numbered(c, c.repo.currentPulls()).(*github.PullRequest)
	if !found || !c.decode(&asked) || asked.Method != "squash" || p.GetState() != "open" {
		return refusal{http.StatusMethodNotAllowed, "Pull Request is not mergeable"}
	} else if asked.SHA != p.Head.GetSHA() {
		return refusal{http.StatusConflict, "Head branch was modified. Review and try the merge again."}
	}
	if c.repo.squash(p) != nil {
		return refusal{http.StatusMethodNotAllowed, "Pull Request is not mergeable"}
	}
	return &github.PullRequestMergeResult{Merged: new(true)}
}

func (r *repository) squash(p *github.PullRequest) error {
	tree, _ := r.git("merge-tree", "--write-tree", p.Base.GetRef(), p.Head.GetSHA())
	commit, _ := r.git("commit-tree", "-m", p.GetTitle(), "-p", p.Base.GetRef(), tree)
	_, err := r.git("update-ref", "refs/heads/"+p.Base.GetRef(), commit)
	if err == nil {
		p.State, p.Merged = new("closed"), new(true)
	}
	return err
}
