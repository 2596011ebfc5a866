package preview

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/process"

	"perch/agents"
	"perch/agents/contain/box"
	"perch/agents/folder"
	"perch/agents/holder"
	"perch/agents/session"
)

// passive programs load no file of their folder unless someone tells them to. What they start is judged by itself.
var passive = []string{
	"tmux", "screen", "zellij", "ssh", "sshd", "ssh-agent", "gpg-agent", "mosh-client", "sudo", "su", "login",
	"git", "less", "more", "man", "tail", "cat", "vi", "vim", "nano", "top", "htop", "lsof",
}

// runningIn names this user's programs that may load a file of the folders when it changes, such as dev servers and
// watchers. It cannot know what a program reads, so it counts all that work there but shells, agents and a few others.
func runningIn(
	ctx context.Context, sessions *session.Manager, known agentNames, folders []string,
) (names []string, err error) {
	agents, err := sessions.Running(ctx)
	if err != nil {
		return nil, err
	}
	sockets, err := newSocketTable(noDoors).read(ctx)
	if err != nil {
		return nil, cannotLook(err)
	}
	pids, err := process.PidsWithContext(ctx)
	if err != nil {
		return nil, cannotLook(err)
	}
	own, err := holder.LineageOf(os.Getpid())
	if err != nil {
		return nil, cannotLook(err)
	}
	for _, pid := range pids {
		// Another user's process shows no folder, and one that has just exited shows nothing.
		p, err := known.describe(ctx, int(pid))
		if err != nil || p.dir == "" || slices.Contains(own.PIDs(), int(pid)) {
			continue
		}
		listens := slices.ContainsFunc(sockets, func(s socket) bool { return s.pid == int(pid) })
		if mayLoad(p, argvOf(ctx, int(pid)), listens, folders, agents) {
			names = append(names, fmt.Sprintf("%s (process %d)", p.name, pid))
		}
	}
	return names, ctx.Err()
}

func mayLoad(p program, argv []string, listens bool, folders []string, agents []session.Running) bool {
	name, _, _ := strings.Cut(p.name, ":") // as in "tmux: server"
	if len(argv) == 0 || isShell(argv) || p.perchOrAgent || slices.Contains(passive, name) {
		return false
	}
	inside := func(path string) bool {
		return filepath.IsAbs(path) &&
			slices.ContainsFunc(folders, func(dir string) bool { return folder.Within(filepath.Clean(path), dir) })
	}
	above := func(path string) bool {
		return slices.ContainsFunc(folders, func(dir string) bool { return folder.Within(dir, path) })
	}
	if i := slices.IndexFunc(agents, func(a session.Running) bool { return a.Family.Includes(p.lineage) }); i >= 0 {
		if p.partOf(agents[i].Family.Agent()) {
			return false
		}
		if slices.ContainsFunc(projectFolders(agents[i].Session.Spec.Folders()), inside) {
			return true
		}
	} else if slices.Contains(p.lineage.PIDs(), os.Getpid()) {
		return false // perch's own work, which a guest's link switches off where it must
	}
	// A server at the top of a repository also serves the packages below it.
	return inside(p.dir) || slices.ContainsFunc(argv, inside) ||
		listens && slices.ContainsFunc(projectFolders([]string{p.dir}), above)
}

// Finder returns what names the programs that run in some folders. See runningIn.
func Finder(sessions *session.Manager, builtIn []agents.Driver) func(context.Context, []string) ([]string, error) {
	known := namesOf(builtIn)
	return func(ctx context.Context, folders []string) ([]string, error) {
		return runningIn(ctx, sessions, known, folders)
	}
}

func noDoors() []box.Door { return nil }
