package policy

import (
	"fmt"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/hosts"
)

const (
	maxAllowance = 200 // bytes
	maxAllowlist = 500
)

func toolListed(spec Scope, call agents.ToolCall) bool {
	return slices.ContainsFunc(spec.Allowlist, func(a agents.Allowance) bool {
		if a.Tool == "" || !strings.EqualFold(a.Tool, call.Name) {
			return false
		}
		if a.Path != "" {
			return looks(call) && len(call.Paths) == 1 && resolved(call.Paths[0]) == a.Path
		}
		return withinToolEntry(spec, call)
	})
}

func looks(call agents.ToolCall) bool {
	return call.Kind == agents.ToolRead || call.Kind == agents.ToolSearch
}

// withinToolEntry reports whether an entry that names only the call's tool would cover it.
func withinToolEntry(spec Scope, call agents.ToolCall) bool {
	if call.Kind == agents.ToolExecute {
		_, inside := placeOf(spec, call)
		return inside
	}
	if call.Kind == agents.ToolEdit || call.Kind == agents.ToolRead {
		return onOrdinaryFiles(spec, call)
	}
	return objection(spec, call.Paths...) == ""
}

// Offer is what Always allow adds so that a call like this one is not asked about again. It is empty when no entry
// could be that narrow, or when the entry would not cover this very call.
func Offer(spec Scope, call agents.ToolCall) (offer []agents.Allowance) {
	switch {
	case call.Kind == agents.ToolExecute:
		offer = offerCommands(spec, call)
	case call.Name == "", call.Kind == agents.ToolEdit && spec.Mode == agents.ModePlan:
	case withinToolEntry(spec, call):
		offer = []agents.Allowance{{Tool: call.Name}}
	case looks(call) && len(call.Paths) == 1 && resolved(call.Paths[0]) != "":
		offer = []agents.Allowance{{Tool: call.Name, Path: resolved(call.Paths[0])}}
	}
	if len(spec.Allowlist)+len(offer) > maxAllowlist || slices.ContainsFunc(offer, tooLong) {
		return nil
	}
	return offer
}

func tooLong(a agents.Allowance) bool {
	return len(a.Tool+a.Prefix+a.Command) > maxAllowance || len(a.Path) > 4096
}

// Add returns an allowlist with what an ask offered.
func Add(list, offer []agents.Allowance) []agents.Allowance {
	list = Review(slices.Concat(list, offer))
	return list[:min(len(list), maxAllowlist)]
}

// Review makes a stored allowlist say what it covers. A prefix that nobody typed and that leads to no harmless job
// becomes the exact command.
func Review(stored []agents.Allowance) (list []agents.Allowance) {
	for _, a := range stored {
		if prefix := oneCommand(a.Prefix); prefix != nil && !a.Typed && !leadsToJob(prefix) {
			a = agents.Allowance{Command: pipeline{prefix}.String()}
		}
		list = appendNew(list, a)
	}
	return list
}

func leadsToJob(prefix command) bool {
	if j, known := jobOf(prefix); known {
		args := prefix[len(j.words):]
		strange := func(w word) bool {
			return j.writes || w.expands || isFlag(w.text) && !j.hasFlag(w.text) ||
				strings.HasPrefix(w.text, "/") || slices.Contains(strings.Split(w.text, "/"), "..")
		}
		return !slices.ContainsFunc(args, strange)
	}
	return slices.ContainsFunc(jobs, func(j job) bool { return j.words.beginsWith(prefix) })
}

func appendNew(list []agents.Allowance, more ...agents.Allowance) []agents.Allowance {
	for _, a := range more {
		if !slices.Contains(list, a) {
			list = append(list, a)
		}
	}
	return list
}

// Clean takes the allowlist that a person sends in place of the current one. It trims what they typed, and refuses an
// entry that could never match.
func Clean(current, sent []agents.Allowance) (list []agents.Allowance, err error) {
	for _, a := range sent {
		if !slices.Contains(current, a) {
			if a, err = cleanEntry(a); err != nil {
				return nil, err
			}
		}
		list = appendNew(list, a)
	}
	return list, nil
}

func cleanEntry(a agents.Allowance) (agents.Allowance, error) {
	refuse := func(code, detail, remedy string) (agents.Allowance, error) {
		return a, &agents.Problem{Code: code, Detail: detail, Remedy: remedy}
	}
	if host, ok := hosts.Clean(a.Host); ok && a.Tool+a.Prefix+a.Command+a.Path == "" {
		return agents.Allowance{Host: host, Typed: true}, nil
	} else if a.Host != "" {
		return refuse(agents.CodeInvalid, fmt.Sprintf("%.80q is not a host on its own.", a.Host),
			"Give a name such as example.com, *.example.com or localhost:5432.")
	}
	a.Tool, a.Prefix, a.Command = strings.TrimSpace(a.Tool), strings.TrimSpace(a.Prefix), strings.TrimSpace(a.Command)
	// Agents' own allowlists end a prefix with a star.
	a.Prefix = strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(a.Prefix, ":*"), " *"))
	given := slices.DeleteFunc([]string{a.Tool, a.Prefix, a.Command}, func(text string) bool { return text == "" })
	prefix, exact := oneCommand(a.Prefix), pipelines(a.Command)
	switch {
	case len(given) != 1:
		return refuse(agents.CodeInvalid, "An allowlist entry is empty, or is of more than one kind.",
			"Give each entry a tool, a command prefix, an exact command or a host.")
	case tooLong(a):
		return refuse(agents.CodeTooLarge, fmt.Sprintf("An allowlist entry has at most %d bytes.", maxAllowance),
			"Give only the command's first words.")
	case a.Prefix != "" && prefix == nil:
		return refuse(agents.CodeInvalid, fmt.Sprintf("%.80q is not a command prefix.", a.Prefix),
			"Give the first words of one command, such as: git status")
	case a.Command != "" && len(exact) != 1:
		return refuse(agents.CodeInvalid, fmt.Sprintf("%.80q is not one plain command.", a.Command),
			"Give each command its own entry, with no variable, substitution or redirection.")
	case a.Path != "" && a.Prefix != "", a.Path != "" && a.Tool != "" && resolved(a.Path) == "":
		return refuse(agents.CodeInvalid, "This allowlist entry cannot have that path.",
			"Give a path only with an exact command, or an absolute one with a tool.")
	case a.Command != "":
		a.Command = exact[0].String()
	case a.Path != "":
		a.Path = resolved(a.Path)
	}
	// A job's own words need no mark: they cover its harmless forms, whoever wrote them.
	_, known := jobOf(prefix)
	a.Typed = prefix != nil && (!known || !leadsToJob(prefix))
	return a, nil
}
