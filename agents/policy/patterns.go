package policy

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Wildcard matches a text as the agents' own rules do: * is any text, ? is one character, and a last " *"
// may be absent.
func Wildcard(pattern, text string) bool {
	pattern, open := strings.CutSuffix(pattern, " *")
	pattern = strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
	if open {
		pattern += "( .*)?"
	}
	matched, _ := regexp.MatchString("(?s)^"+pattern+"$", text)
	return matched
}

// MayRun reports whether a line may run a command that matches a wildcard, at any depth and behind any wrapper such
// as timeout. In doubt it says yes.
func MayRun(line, pattern string) bool {
	file, ok := parse(line)
	if !ok {
		return true
	}
	found := Wildcard(pattern, line)
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok {
			var written, read string
			for i := len(call.Args) - 1; i >= 0; i-- {
				arg := call.Args[i]
				w, _ := literal(line, arg)
				written = strings.TrimSpace(line[arg.Pos().Offset():arg.End().Offset()] + " " + written)
				read = strings.TrimSpace(w.text + " " + read)
				found = found || Wildcard(pattern, written) || Wildcard(pattern, read)
			}
		}
		return !found
	})
	return found
}
