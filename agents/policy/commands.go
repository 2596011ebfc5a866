package policy

import (
	"slices"

	"perch/agents"
)

// maxWords bounds the work of matching one line.
const maxWords = 200

// commandListed reports whether the allowlist covers every part of a call's command.
func commandListed(spec Scope, call agents.ToolCall) bool {
	if len(spec.Allowlist) == 0 {
		return false
	}
	parts, at := partsOf(spec, call)
	return len(parts) > 0 && !slices.ContainsFunc(parts, func(p pipeline) bool { return !at.covers(p) })
}

// partsOf returns the pipelines of a call, and where they run. It returns none if either is in doubt, or if the
// session is planning and the call does more. A cd needs no entry, and is understood only as the first command.
func partsOf(spec Scope, call agents.ToolCall) ([]pipeline, place) {
	at, ok := placeOf(spec, call)
	if !ok || call.Command == nil {
		return nil, at
	}
	parts, words := pipelines(call.Command.Text), 0
	if len(parts) > 1 && len(parts[0]) == 1 && parts[0][0][0].text == "cd" {
		if at, ok = at.enter(parts[0][0]); !ok {
			return nil, at
		}
		parts = parts[1:]
	}
	moves := []string{"cd", "chdir", "pushd", "popd", "builtin", "command", "eval"}
	for _, c := range slices.Concat(parts...) {
		words += len(c)
		if words > maxWords || slices.Contains(moves, c[0].text) ||
			spec.Mode == agents.ModePlan && !at.fitsPlanning(c) {
			return nil, at
		}
	}
	return parts, at
}

// covers takes an exact entry for a whole pipeline or for its first command. A later command's input may be its
// targets, as with xargs, so on its own that needs a prefix.
func (at place) covers(p pipeline) bool {
	exact := func(p pipeline) bool { return slices.Contains(at.spec.Allowlist, at.exactly(p)) }
	if exact(p) {
		return true
	}
	if exact(p[:1]) {
		p = p[1:]
	}
	return !slices.ContainsFunc(p, func(c command) bool { return !at.prefixed(c) })
}

func (at place) exactly(p pipeline) agents.Allowance {
	return agents.Allowance{Command: p.String(), Path: at.name()}
}

func (at place) prefixed(c command) bool {
	return slices.ContainsFunc(at.spec.Allowlist, func(a agents.Allowance) bool {
		prefix := oneCommand(a.Prefix)
		if prefix == nil || !c.beginsWith(prefix) {
			return false
		}
		if j, known := jobOf(c); known && j.takes(c, at) {
			return true
		}
		return a.Typed && (len(c) == len(prefix) || typedTakes(prefix, c, at))
	})
}

// offerCommands widens a command only to a job that it is a harmless form of.
func offerCommands(spec Scope, call agents.ToolCall) (offer []agents.Allowance) {
	parts, at := partsOf(spec, call)
	for _, p := range parts {
		if at.covers(p) {
			continue
		}
		var entries []agents.Allowance
		for i, c := range p {
			j, known := jobOf(c)
			if at.prefixed(c) {
				continue
			} else if known && !j.writes && j.takes(c, at) {
				entries = append(entries, agents.Allowance{Prefix: pipeline{j.words}.String()})
			} else if i == 0 {
				entries = append(entries, at.exactly(p[:1]))
			} else {
				entries = []agents.Allowance{at.exactly(p)}
				break
			}
		}
		offer = appendNew(offer, entries...)
	}
	return offer
}
