package ship

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/forge"
	"perch/agents/git"
	"perch/agents/snapshot"
	"perch/agents/worktree"
)

const maxFiles = 1000

// checkout is one look at a session's repository. It runs no program that the repository names.
type checkout struct {
	ShipStatus
	git      *git.Repo
	state    agents.Session
	record   Record
	worktree *worktree.Worktree

	files []git.Uncommitted // in the session's folder, or during a merge all that are tracked
	whole bool              // the checkout has no others
	below string            // the session's folder, from the top

	baseRemote            string
	localBase, remoteBase string // commits
	forge                 *forge.Repository
	merged                bool
	baseUnpushed          int
	// inPull is the record's InPull, as it is now.
	inPull string
	// unfetched says that the pull request has a commit which is not here.
	unfetched bool
	// foreign is the number of the pull request from a fork whose commits this branch is.
	foreign int
	// away says that the session has an open pull request on another branch, whose record a look must not replace.
	away bool
}

// look is nil for a session that is in no checkout.
func (s *Service) look(ctx context.Context, state agents.Session) (c *checkout, err error) {
	dir := snapshot.Resolved(state.Spec.Dir)
	top := folder.CheckoutTop(dir)
	if _, gone := folder.Existing(dir); top == "" || gone != nil {
		return nil, nil
	}
	c = &checkout{git: git.Look(ctx, top), state: state}
	if c.below, _ = folder.Relative(dir, top); c.below != "." && c.git.Ignores(c.below) {
		return nil, nil
	}
	if c.record, err = s.record(ctx, state.ID); err != nil {
		return nil, err
	} else if c.worktree, err = s.Worktrees.Holding(ctx, state.Spec.Dir); err != nil {
		return nil, err
	}
	c.Head, c.Branch, c.UnderWay = c.git.Resolve("HEAD"), folder.Checkout(top).Branch, c.git.UnderWay()
	if c.Branch != "" && c.Branch != c.record.Branch {
		c.away, c.record = c.record.openPull(), Record{Branch: c.Branch, Run: c.record.Run}
	}
	if c.worktree != nil && c.worktree.Branch == c.Branch {
		c.foreign = c.worktree.Pull
	}
	c.Busy = agents.HasCode(s.Worktrees.AtRest(ctx, top), agents.CodeBusy)
	c.readFiles()
	c.readBranches(s.Projects.Of(state).Base)
	addresses := c.git.Addresses(c.baseRemote)
	c.forge = s.Forges.Locate(addresses...)
	c.Forge = c.forge != nil
	if page := forge.WebPage(cmp.Or(append(addresses, "")...)); page != "" && c.Pushed != "" && c.Ahead > 0 {
		c.Link = compareLink(page, c.Base, c.Branch)
	}
	c.inPull = c.record.InPull
	c.readPull()
	return c, c.git.Err
}

func (c *checkout) readFiles() {
	all := c.git.Status()
	c.files = slices.DeleteFunc(slices.Clone(all), func(file git.Uncommitted) bool {
		if c.UnderWay != "" {
			return file.Untracked()
		}
		return c.below != "." && !strings.HasPrefix(file.Path, c.below+"/")
	})
	c.whole, c.FileCount, c.Conflicts = len(c.files) == len(all), len(c.files), c.git.Conflicts(all)
	for _, file := range c.files[:min(len(c.files), maxFiles)] {
		c.Files = append(c.Files, file.Path)
	}
	c.Files = slices.Compact(c.Files)
}

func (c *checkout) readBranches(projectBase string) {
	c.Remote, c.Base = c.git.PushRemoteOf(c.Branch), projectBase
	if c.record.Pull != nil {
		c.Base = c.record.Pull.Base
	} else if c.worktree != nil {
		c.Base = c.worktree.Base
	} else if c.Base == "" {
		c.Base = cmp.Or(c.git.DefaultBranch(c.Remote), c.Branch)
	}
	c.baseRemote = c.git.RemoteOf(c.Base)
	c.localBase, c.remoteBase = c.git.Tip(c.Base), c.git.RemoteTip(c.baseRemote, c.Base)
	if c.record.Protected {
		c.localBase = ""
	}
	c.Pushed = c.git.RemoteTip(c.Remote, c.Branch)
	if c.Branch != c.Base {
		c.Ahead = c.git.Count(c.Head, c.localBase, c.remoteBase)
	}
	if c.Remote != "" && (c.Ahead > 0 || c.Branch == c.Base) {
		c.Unpushed = c.git.Count(c.Head, cmp.Or(c.Pushed, c.remoteBase))
	}
	c.Incoming = c.git.Subjects(100, c.Pushed, c.Head)
	c.merged = c.Branch != c.Base && c.Ahead == 0 && c.git.Resolve(c.record.Work) != "" &&
		c.git.Contains(c.Head, c.record.Work)
	if c.merged && c.baseRemote != "" && c.git.Count(c.record.Work, c.remoteBase) > 0 {
		c.baseUnpushed = c.git.Count(c.localBase, c.remoteBase)
	}
	if c.Ahead > 0 && c.Pushed != "" && c.remoteBase != "" && !c.record.openPull() {
		c.merged = c.git.AddsNothing(c.Head, c.remoteBase)
	}
}

// readPull leaves out a pull request that has ended, once the branch has gone on without it.
func (c *checkout) readPull() {
	pull := c.record.Pull
	if pull == nil {
		return
	}
	known := c.git.Resolve(pull.Commit) != ""
	if known {
		c.inPull = pull.Commit
	}
	if pull.State != forge.Open && c.git.Count(c.Head, c.git.Resolve(c.inPull), c.remoteBase) > 0 {
		return
	}
	c.Pull, c.Problem, c.unfetched = pull, c.record.Problem, pull.State == forge.Open && !known
	if pull.State == forge.Merged {
		c.merged, c.baseUnpushed = true, 0
	}
}

func compareLink(page, base, branch string) string {
	switch {
	case strings.Contains(page, "gitlab"):
		return page + "/-/merge_requests/new?" + url.Values{"merge_request[source_branch]": {branch}}.Encode()
	case strings.Contains(page, "bitbucket.org"):
		return page + "/pull-requests/new?" + url.Values{"source": {branch}}.Encode()
	}
	return page + (&url.URL{Path: "/compare/" + base + "..." + branch}).EscapedPath()
}
