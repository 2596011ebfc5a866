package git

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Tracking is the full name of the local copy of a remote's branch.
func Tracking(remote, branch string) string { return "refs/remotes/" + remote + "/" + branch }

// Refspec fetches a remote's branch into its local copy, whatever the remote is set to fetch.
func Refspec(remote, branch string) string {
	return "+" + Heads + branch + ":" + Tracking(remote, branch)
}

// Setting is one value of the config, or empty.
func (g *Repo) Setting(key string) string {
	value, _ := g.Ask("config", "--get", key)
	return value
}

// RemoteOf is where a branch comes from: its own remote, or origin, or the only one. It is empty if there is none.
func (g *Repo) RemoteOf(branch string) string {
	return g.firstRemote(g.Setting("branch." + branch + ".remote"))
}

// PushRemoteOf is where a branch is pushed to.
func (g *Repo) PushRemoteOf(branch string) string {
	return g.firstRemote(g.Setting("branch."+branch+".pushRemote"), g.Setting("remote.pushDefault"),
		g.Setting("branch."+branch+".remote"))
}

func (g *Repo) firstRemote(wanted ...string) string {
	remotes := slices.DeleteFunc(strings.Fields(g.Run("remote")), func(name string) bool { return name[0] == '-' })
	for _, name := range append(wanted, "origin") {
		if slices.Contains(remotes, name) {
			return name
		}
	}
	if len(remotes) == 1 {
		return remotes[0]
	}
	return ""
}

// Addresses are a remote's, as it is written and as the config rewrites it.
func (g *Repo) Addresses(remote string) []string {
	if remote == "" {
		return nil
	}
	return []string{g.Setting("remote." + remote + ".url"), g.Run("remote", "get-url", remote)}
}

// DefaultBranch is the one that a remote's HEAD names, or else a usual one that exists, or empty.
func (g *Repo) DefaultBranch(remote string) string {
	if remote != "" {
		if ref, known := g.Ask("symbolic-ref", "-q", Tracking(remote, "HEAD")); known {
			return strings.TrimPrefix(ref, Tracking(remote, ""))
		}
	}
	for _, name := range []string{"main", "master", "trunk"} {
		if cmp.Or(g.Tip(name), g.RemoteTip(remote, name)) != "" {
			return name
		}
	}
	return ""
}

// RemoteTip is the commit of a remote's branch as it was last fetched, or empty.
func (g *Repo) RemoteTip(remote, branch string) string {
	if remote == "" || branch == "" {
		return ""
	}
	return g.Resolve(Tracking(remote, branch))
}

// Resolve is the commit that a full name or an id stands for, or empty.
func (g *Repo) Resolve(name string) string {
	if name == "" {
		return ""
	}
	commit, _ := g.Ask("rev-parse", "-q", "--verify", "--end-of-options", name+"^{commit}")
	return commit
}

// Count is how many commits one has that the others lack. Empty ids stand for no commit.
func (g *Repo) Count(commit string, others ...string) int {
	if commit == "" {
		return 0
	}
	count, _ := strconv.Atoi(g.Run(append([]string{"rev-list", "--count"}, Only(commit, others...)...)...))
	return count
}

// Only is the arguments that select the commits which one has and the others lack.
func Only(commit string, others ...string) []string {
	args := []string{commit}
	for _, other := range others {
		if other != "" {
			args = append(args, "^"+other)
		}
	}
	return append(args, "--")
}

// AddsNothing reports whether merging a commit would leave another's files as they are, as after a squash merge.
func (g *Repo) AddsNothing(commit, to string) bool {
	if _, related := g.Ask("merge-base", commit, to); !related {
		return false
	}
	tree, clean := g.Ask("merge-tree", "--write-tree", to, commit)
	return clean && tree == g.Run("rev-parse", to+"^{tree}")
}

// Contains reports whether a commit is another, or comes from it.
func (g *Repo) Contains(commit, other string) bool {
	if commit == "" || other == "" {
		return false
	}
	_, yes := g.Ask("merge-base", "--is-ancestor", other, commit)
	return yes
}
