package contain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"perch/agents/contain/box"
)

// maxLinks is the kernel's own limit.
const maxLinks = 40

// follow resolves a path, and lists the symlinks on its way as the mounts that would make them again.
func follow(path string) (resolved string, links []box.Mount) {
	resolved = "/"
	for rest := strings.Split(path, "/"); len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil || len(links) == maxLinks {
			resolved = next
			continue
		}
		links, rest = append(links, box.Mount{From: target, To: next, Link: true}),
			append(strings.Split(target, "/"), rest...)
		if filepath.IsAbs(target) {
			resolved = "/"
		}
	}
	return resolved, links
}

// reach makes a path lead inside to where it does outside, and returns that place.
func (p *plan) reach(path string) string {
	resolved, links := follow(path)
	for _, link := range links {
		if !p.Shows(link.To) && !slices.ContainsFunc(p.Mounts, func(m box.Mount) bool { return m.To == link.To }) {
			p.Mounts = append(p.Mounts, link)
		}
	}
	return resolved
}

// isExposed reports whether a contained program could change what a path leads to.
func (p *plan) isExposed(path string) bool {
	resolved, links := follow(path)
	return p.isWritable(resolved) || slices.ContainsFunc(links,
		func(link box.Mount) bool { return p.isWritable(link.To) })
}
