// Package forge talks to GitHub, Gitea and Forgejo. All text that comes from one is data, which anyone may have
// written.
package forge

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"perch/agents"
	"perch/store"
)

// API is what perch needs of a forge. Lists follow its paging, up to maxListed entries.
type API interface {
	User(context.Context) (string, error)
	Repositories(context.Context) ([]ForgeRepository, error)
	// MergeMethods are those that a repository allows, its default first.
	MergeMethods(context.Context, Name) ([]string, error)
	// Issues and Pulls list those that are open.
	Issues(context.Context, Name) ([]Issue, error)
	Pulls(context.Context, Name) ([]Pull, error)
	Issue(ctx context.Context, repo Name, number int) (Issue, error)
	Pull(ctx context.Context, repo Name, number int) (Pull, error)
	Open(context.Context, Name, NewPull) (Pull, error)
	Checks(ctx context.Context, repo Name, commit string) ([]PullCheck, error)
	// Log is the end of a check's log, or empty if the forge has none.
	Log(ctx context.Context, repo Name, commit string, check PullCheck) (string, error)
	Comments(ctx context.Context, repo Name, number int) ([]PullComment, error)
	// Merge is refused if the pull request's last commit is another.
	Merge(ctx context.Context, repo Name, number int, commit, method string) error
}

// Name is a repository's, on its forge.
type Name struct{ Owner, Repo string }

func (n Name) String() string { return n.Owner + "/" + n.Repo }

// Is ignores letter case, as forges do.
func (n Name) Is(fullName string) bool { return strings.EqualFold(n.String(), fullName) }

// ForgeRepository is one that the person can clone.
type ForgeRepository struct {
	Name        string `json:"name" doc:"With its owner."`
	Description string `json:"description,omitempty"`
	URL         string `json:"url" doc:"For git."`
}

// Issue is an issue of a forge.
type Issue struct {
	Number int    `json:"number"`
	Title  string `json:"title"`
	URL    string `json:"url"`
	Body   string `json:"-"`
}

// The states of a pull request.
const (
	Open   = "open"
	Merged = "merged"
	Closed = "closed"
)

// Pull is a pull request.
type Pull struct {
	Number    int    `json:"number"`
	Title     string `json:"title"`
	URL       string `json:"url"`
	State     string `json:"state" enum:"open,merged,closed"`
	Draft     bool   `json:"draft,omitempty"`
	Base      string `json:"base"`
	Branch    string `json:"branch"`
	From      string `json:"from" doc:"The repository that has the branch, with its owner."`
	Fork      bool   `json:"fork,omitempty" doc:"In a project's sources: that is another repository."`
	Commit    string `json:"commit" doc:"Its last."`
	Conflicts bool   `json:"conflicts,omitempty" doc:"The forge cannot merge it into its base."`
}

// NewPull is a pull request to open.
type NewPull struct {
	Title, Body, Base, Branch string
	From                      Name
}

func (p NewPull) head(into Name) string {
	if into.Is(p.From.String()) {
		return p.Branch
	}
	return p.From.Owner + ":" + p.Branch
}

// The states of a check.
const (
	Pending = "pending"
	Passed  = "passed"
	Failed  = "failed"
)

// PullCheck is one check of a commit.
type PullCheck struct {
	Name   string `json:"name"`
	State  string `json:"state" enum:"pending,passed,failed"`
	Detail string `json:"detail,omitempty"`
	URL    string `json:"url,omitempty"`
	Job    int64  `json:"job,omitempty" doc:"The job whose log the forge has."`
}

// Overall is the state of several checks, or empty for none.
func Overall(checks []PullCheck) string {
	for _, state := range []string{Failed, Pending, Passed} {
		if slices.ContainsFunc(checks, func(c PullCheck) bool { return c.State == state }) {
			return state
		}
	}
	return ""
}

func stateOf(word string) string {
	switch word {
	case "success", "neutral", "skipped", "warning":
		return Passed
	case "", "pending":
		return Pending
	}
	return Failed
}

// PullComment is a review, or a comment on a pull request or on one of its lines.
type PullComment struct {
	ID     string `json:"id"`
	Author string `json:"author"`
	Text   string `json:"text"`
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line,omitempty"`
}

// Heading says who wrote it, and where.
func (c PullComment) Heading() string {
	switch {
	case c.Path == "":
		return c.Author
	case c.Line == 0:
		return c.Author + " on " + c.Path
	}
	return fmt.Sprintf("%s on %s:%d", c.Author, c.Path, c.Line)
}

const (
	maxListed = 1000
	maxText   = 8 << 10
)

// comment leaves out one that says nothing. Its id changes with its text, so an edit counts as new.
func comment(kind string, id int64, c PullComment) (PullComment, bool) {
	c.Text = agents.Head(strings.TrimSpace(c.Text), maxText)
	c.ID = fmt.Sprintf("%s-%d-%.8s", kind, id, store.Hash([]byte(c.Text)))
	return c, c.Text != ""
}

// link is empty for anything but a web address.
func link(address string) string {
	if strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://") {
		return address
	}
	return ""
}

// collect converts a list, less the entries that convert turns down.
func collect[From, To any](list iter.Seq2[From, error], convert func(From) (To, bool)) ([]To, error) {
	all, seen := []To{}, 0
	for entry, err := range list {
		if err != nil {
			return nil, err
		}
		if converted, keep := convert(entry); keep {
			all = append(all, converted)
		}
		if seen++; seen == maxListed {
			break
		}
	}
	return all, nil
}

// allowed lists the names of merge methods whose switch is on, with one of them first.
func allowed(first string, merge, squash, rebase bool) (methods []string) {
	for i, name := range []string{"merge", "squash", "rebase"} {
		if on := []bool{merge, squash, rebase}[i]; on && name == first {
			methods = slices.Insert(methods, 0, name)
		} else if on {
			methods = append(methods, name)
		}
	}
	return methods
}
