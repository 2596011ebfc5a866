package preview

import (
	"context"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"

	"perch/agents/contain/box"
	"perch/agents/folder"
	"perch/agents/holder"
)

// socket is a listening TCP socket.
type socket struct {
	address netip.AddrPort
	// pid is 0 if the socket is another user's, or its process cannot be seen.
	pid int
	// link is the process's descriptor in /proc, and inode what it points to. Both are empty where there is no /proc.
	link, inode string
	// door leads to the box that it is in, if any.
	door box.Door
}

func (s socket) open() bool {
	if s.link == "" {
		return true
	}
	target, _ := os.Readlink(s.link)
	return target == "socket:["+s.inode+"]"
}

// server is a socket whose process is known.
type server struct {
	socket
	program
	// target is where a connection reaches that socket.
	target netip.AddrPort
}

func (s *server) listening() bool { return s.lineage.Alive() && s.open() }

// watched is a session whose servers are looked for.
type watched struct {
	id      string
	folders []string
	family  holder.Family
	running bool
}

// finder remembers each socket's process, so that a look which finds nothing new reads little but the socket table.
type finder struct {
	agents  agentNames
	sockets func(context.Context) ([]socket, error)
	known   map[socket]*server
}

func newFinder(names agentNames, doors func() []box.Door) *finder {
	return &finder{agents: names, sockets: newSocketTable(doors).read}
}

func (f *finder) find(ctx context.Context, sessions []watched) (map[place]*server, error) {
	sockets, err := f.sockets(ctx)
	if err != nil {
		return nil, err
	}
	known, found := map[socket]*server{}, map[place]*server{}
	for _, sock := range sockets {
		if sock.pid == 0 {
			continue
		}
		s := f.known[sock]
		if s == nil || !s.lineage.Alive() {
			p, err := f.agents.describe(ctx, sock.pid)
			if err != nil {
				continue // It has just exited.
			}
			s = &server{sock, p, targetOf(sock.address)}
		}
		known[sock] = s
		if s.excluded || shadowed(s, sockets) {
			continue
		}
		for _, id := range ownersOf(s.program, sessions) {
			if at := (place{id, int(s.target.Port())}); found[at] == nil || preferred(s, found[at]) {
				found[at] = s
			}
		}
	}
	f.known = known
	return found, nil
}

// ownersOf names the session that started a process. Failing that, it names those in whose folders it works.
func ownersOf(p program, sessions []watched) (ids []string) {
	for _, w := range sessions {
		if w.family.Includes(p.lineage) {
			if p.partOf(w.family.Agent()) {
				return nil
			}
			return []string{w.id}
		}
		if slices.ContainsFunc(w.folders, func(dir string) bool { return folder.Within(p.dir, dir) }) {
			ids = append(ids, w.id)
		}
	}
	return ids
}

// projectFolders leaves out the home folder and those above it, in which nearly every process works.
func projectFolders(folders []string) (projects []string) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	if resolved, err := filepath.EvalSymlinks(home); err == nil {
		home = resolved
	}
	for _, dir := range folders {
		if dir, err := filepath.EvalSymlinks(dir); err == nil && !folder.Within(home, dir) {
			projects = append(projects, dir)
		}
	}
	return projects
}

func targetOf(bound netip.AddrPort) netip.AddrPort {
	switch {
	case !bound.Addr().IsUnspecified():
		return bound
	case bound.Addr().Is6() && hasIPv6Loopback():
		return netip.AddrPortFrom(netip.IPv6Loopback(), bound.Port())
	}
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), bound.Port())
}

// hasIPv6Loopback is false in many containers, where a socket on :: answers only over IPv4.
func hasIPv6Loopback() bool {
	addresses, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(addresses, func(a net.Addr) bool { return a.String() == "::1/128" })
}

// shadowed reports whether another process's narrower socket would get the connections that are meant for s.
func shadowed(s *server, sockets []socket) bool {
	return slices.ContainsFunc(sockets, func(other socket) bool {
		covers := other.address == s.target ||
			s.target.Addr().Is4() && other.address == netip.AddrPortFrom(netip.IPv4Unspecified(), s.target.Port())
		return covers && other.door == s.door && other.pid != s.pid && other.address != s.address &&
			s.address != s.target
	})
}

// preferred orders the sockets of one port: loopback first, then IPv4.
func preferred(a, b *server) bool {
	if a.target.Addr().IsLoopback() != b.target.Addr().IsLoopback() {
		return a.target.Addr().IsLoopback()
	}
	return a.target.Compare(b.target) < 0
}
