package changes

import (
	"slices"
	"strings"
)

// commonLine is the number of removed files beyond which a line says nothing about where a new file came from.
const commonLine = 50

// withRenames joins each added file to a removed one that has the same content, or else half of its lines.
func withRenames(pairs []*pair) []*pair {
	var added, removed []*pair
	for _, p := range pairs {
		if p.old.absent() && len(p.new.content) > 0 {
			added = append(added, p)
		} else if p.new.absent() && len(p.old.content) > 0 {
			removed = append(removed, p)
		}
	}
	if len(added) == 0 || len(removed) == 0 {
		return pairs
	}
	taken := map[*pair]bool{}
	join := func(to, from *pair) {
		to.old, to.renamed, to.filtered, taken[from] = from.old, from, from.filtered, true
		to.current = to.current && from.current
	}
	byHash := map[string][]*pair{}
	for _, p := range removed {
		byHash[p.root+p.old.Hash] = append(byHash[p.root+p.old.Hash], p)
	}
	for _, p := range added {
		if same := byHash[p.root+p.new.Hash]; len(same) > 0 {
			join(p, same[0])
			byHash[p.root+p.new.Hash] = same[1:]
		}
	}

	holders, weights := map[string][]*pair{}, map[*pair]int{}
	for _, p := range removed {
		if !taken[p] {
			for line := range distinctLines(p.old) {
				holders[line], weights[p] = append(holders[line], p), weights[p]+len(line)
			}
		}
	}
	for _, p := range added {
		if p.renamed != nil {
			continue
		}
		if from := likest(p, holders, weights, taken); from != nil {
			join(p, from)
		}
	}
	return slices.DeleteFunc(slices.Clone(pairs), func(p *pair) bool { return taken[p] })
}

// likest is the removed file that shares the most with an added one, if that is half of the larger.
func likest(p *pair, holders map[string][]*pair, weights map[*pair]int, taken map[*pair]bool) (best *pair) {
	shared, weight := map[*pair]int{}, 0
	for line := range distinctLines(p.new) {
		weight += len(line)
		if len(holders[line]) <= commonLine {
			for _, from := range holders[line] {
				shared[from] += len(line)
			}
		}
	}
	for from, bytes := range shared {
		if taken[from] || from.root != p.root || 2*bytes < max(weight, weights[from]) {
			continue
		}
		if best == nil || bytes > shared[best] || bytes == shared[best] && from.name < best.name {
			best = from
		}
	}
	return best
}

func distinctLines(s side) map[string]bool {
	lines := map[string]bool{}
	if s.isText() {
		for line := range strings.Lines(string(s.content)) {
			lines[strings.TrimSpace(line)] = true
		}
	}
	delete(lines, "")
	return lines
}
