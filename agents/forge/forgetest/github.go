package forgetest

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/google/go-github/v93/github"
)

// GitHub stands in for GitHub Enterprise. It reads and writes go-github's own types, and serves real repositories.
type GitHub struct {
	dir       string
	api, logs *httptest.Server

	mu    sync.Mutex
	repos map[string]*repository
	names []string
	jobs  []string // their logs
	calls []string
	fault http.HandlerFunc
}

type repository struct {
	dir      string
	pulls    []*github.PullRequest
	issues   []*github.Issue
	runs     map[string]*github.CheckRun // by commit
	comments map[int][]*github.PullRequestComment
}

const gitHubToken = "ghp_standIn"

// StartGitHub serves it, and its logs on another port.
func StartGitHub(dir string) *GitHub {
	g := &GitHub{dir: dir, repos: map[string]*repository{}}
	mux := http.NewServeMux()
	mux.Handle("/api/v3/", http.StripPrefix("/api/v3", g.routes()))
	mux.HandleFunc("/", g.serveGit)
	g.api, g.logs = httptest.NewServer(mux), httptest.NewServer(http.HandlerFunc(g.serveLog))
	return g
}

func (g *GitHub) Address() Address { return Address{"github", g.api.URL, gitHubToken} }

func (g *GitHub) Close() {
	g.api.Close()
	g.logs.Close()
}

// Calls lists the API's requests since it was last asked, each as "METHOD PATH STATUS".
func (g *GitHub) Calls() (calls []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	calls, g.calls = g.calls, nil
	return calls
}

// Fail answers every request of the API with a handler, until it is given nil.
func (g *GitHub) Fail(fault http.HandlerFunc) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.fault = fault
}

func (g *GitHub) serveGit(w http.ResponseWriter, r *http.Request) {
	if _, password, _ := r.BasicAuth(); password != gitHubToken {
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	program, _ := exec.LookPath("git") // Without it, the handler fails.
	backend := cgi.Handler{Path: program, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + g.dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=" + User}}
	backend.ServeHTTP(w, r)
}

// serveLog refuses a token, as the store behind GitHub's logs does.
func (g *GitHub) serveLog(w http.ResponseWriter, r *http.Request) {
	g.mu.Lock()
	defer g.mu.Unlock()
	var job int
	if _, err := fmt.Sscanf(r.URL.Path, "/%d", &job); err != nil || r.Header.Get("Authorization") != "" {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	fmt.Fprint(w, strings.Repeat("Downloading a dependency\n", 10_000), g.jobs[job-1],
		"\n##[error]Process completed with exit code 1.\n", strings.Repeat("Cleaning up\n", 200))
}

func (r *repository) git(args ...string) (string, error) {
	identity := []string{"-C", r.dir, "-c", "user.name=GitHub", "-c", "user.email=noreply@example.com"}
	out, err := exec.Command("git", append(identity, args...)...).Output()
	return strings.TrimSpace(string(out)), err
}

func (g *GitHub) Create(repo string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	r := &repository{dir: filepath.Join(g.dir, User, repo+".git"), runs: map[string]*github.CheckRun{},
		comments: map[int][]*github.PullRequestComment{}}
	g.repos[repo], g.names = r, append(g.names, repo)
	return exec.Command("git", "init", "-q", "--bare", "-b", "main", r.dir).Run()
}

func (g *GitHub) Check(repo, commit, state, log string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.jobs = append(g.jobs, log)
	run := &github.CheckRun{ID: new(int64(len(g.jobs))), Name: new("tests"), Status: new("in_progress"),
		App: &github.App{Slug: new("github-actions")}}
	if state != "pending" {
		run.Status, run.Conclusion = new("completed"), &state
	}
	g.repos[repo].runs[commit] = run
	return nil
}

func (g *GitHub) Review(repo string, pull int, path string, line int, text string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	comments := g.repos[repo].comments
	comments[pull] = append(comments[pull], &github.PullRequestComment{
		ID: new(int64(len(comments[pull]) + 1)), User: &github.User{Login: new(Reviewer)}, Path: &path, Line: &line,
		Body: &text,
	})
	return nil
}

func (g *GitHub) Issue(repo, title, body string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	r := g.repos[repo]
	number := len(r.issues) + len(r.pulls) + 1
	r.issues = append(r.issues, &github.Issue{Number: &number, Title: &title, Body: &body})
	return nil
}

func (g *GitHub) Protect(repo, branch string) error {
	hook := fmt.Sprintf(`#!/bin/sh
[ "$1" != refs/heads/%s ] || { echo "error: GH006: Protected branch update failed for $1."; exit 1; }`, branch)
	hooks := filepath.Join(g.dir, User, repo+".git", "hooks")
	return errors.Join(os.MkdirAll(hooks, 0o700), os.WriteFile(filepath.Join(hooks, "update"), []byte(hook), 0o700))
}

// MergeOnTheWeb squashes the repository's nth pull request, and deletes its branch.
func (g *GitHub) MergeOnTheWeb(repo string, n int) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	r := g.repos[repo]
	p := r.currentPulls()[n-1]
	_, err := r.git("branch", "-D", p.Head.GetRef())
	return errors.Join(err, r.squash(p))
}

// FromFork opens a stranger's pull request 1, whose commit the test has pushed to refs/pull/1/head.
func (g *GitHub) FromFork(repo string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.repos[repo].pulls = []*github.PullRequest{{
		Number: new(1), State: new("open"), Title: new("From a fork"),
		Base: &github.PullRequestBranch{Ref: new("main")},
		Head: &github.PullRequestBranch{Ref: new("main"), Label: new("refs/pull/1/head"),
			Repo: &github.Repository{FullName: new("stranger/" + repo)}},
	}}
}
