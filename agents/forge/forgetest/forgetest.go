// Package forgetest runs forges on loopback: a real Gitea, and a stand-in for GitHub.
package forgetest

import "strings"

// The one account whose token perch gets, and the one that reviews.
const (
	User     = "dev"
	Reviewer = "reviewer"
)

// Forge is what a test does behind perch's back. Repositories belong to User, and are private.
type Forge interface {
	Address() Address
	// Create makes an empty repository whose default branch is main.
	Create(repo string) error
	// Check reports a check named "tests" as success, failure or pending.
	Check(repo, commit, state, log string) error
	Review(repo string, pull int, path string, line int, text string) error
	Issue(repo, title, body string) error
	Protect(repo, branch string) error
	Close()
}

// Address is how to connect a forge.
type Address struct {
	Kind  string `json:"kind"`
	URL   string `json:"url"`
	Token string `json:"token"`
}

// Remote is a repository's address for git. The test's own git needs the one with a password.
func (a Address) Remote(repo string, withPassword bool) string {
	root := a.URL
	if withPassword {
		root = strings.Replace(root, "://", "://"+User+":"+a.Token+"@", 1)
	}
	return root + "/" + User + "/" + repo + ".git"
}

// Start runs a forge of a kind, with its files in dir. The process must be isolated.
func Start(kind, dir string) (Forge, error) {
	if kind == "github" {
		return StartGitHub(dir), nil
	}
	return startGitea(dir)
}
