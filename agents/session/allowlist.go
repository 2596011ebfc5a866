package session

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"perch/agents"
)

const (
	// maxParsed is the longest command that an allowlist can match.
	maxParsed    = 16 << 10
	maxAllowance = 200 // bytes
	maxAllowlist = 500
)

// commandListed reports whether every part of a call's command begins with a listed prefix.
func commandListed(list []agents.Allowance, call agents.ToolCall) bool {
	if call.Command == nil || len(list) == 0 {
		return false
	}
	commands, ok := simpleCommands(call.Command.Text)
	return ok && !slices.ContainsFunc(commands, func(words []string) bool { return !listed(list, words) })
}

func listed(list []agents.Allowance, words []string) bool {
	return slices.ContainsFunc(list, func(a agents.Allowance) bool {
		prefix, ok := prefixWords(a.Prefix)
		return ok && len(prefix) <= len(words) && slices.Equal(prefix, words[:len(prefix)])
	})
}

func prefixWords(prefix string) ([]string, bool) {
	commands, ok := simpleCommands(prefix)
	if !ok || len(commands) != 1 {
		return nil, false
	}
	return commands[0], true
}

// simpleCommands splits a line into the words of its commands. It fails for any line that can do more than run those
// words: one with a substitution, an expansion, an assignment, a redirection to a file, or a control structure.
func simpleCommands(line string) (commands [][]string, ok bool) {
	// The parser reads a carriage return as a space, and a shell does not.
	if len(line) > maxParsed || strings.ContainsAny(line, "\r\x00") {
		return nil, false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil, false
	}
	var visit func(*syntax.Stmt) bool
	visit = func(stmt *syntax.Stmt) bool {
		if stmt.Background || stmt.Coprocess || slices.ContainsFunc(stmt.Redirs, touchesFile) {
			return false
		}
		switch command := stmt.Cmd.(type) {
		case *syntax.BinaryCmd:
			return visit(command.X) && visit(command.Y)
		case *syntax.CallExpr:
			words := make([]string, len(command.Args))
			for i, arg := range command.Args {
				if words[i], ok = literal(arg.Parts); !ok {
					return false
				}
			}
			commands = append(commands, words)
			return len(command.Assigns) == 0
		}
		return false
	}
	for _, stmt := range file.Stmts {
		if !visit(stmt) {
			return nil, false
		}
	}
	return commands, len(commands) > 0
}

func touchesFile(r *syntax.Redirect) bool {
	target := r.Word.Lit()
	switch {
	case r.N != nil && r.N.Value != "1" && r.N.Value != "2":
		return true
	case r.Op == syntax.DplOut:
		return target != "1" && target != "2"
	case r.Op == syntax.RdrOut, r.Op == syntax.RdrAll:
		return target != "/dev/null"
	}
	return true
}

func literal(parts []syntax.WordPart) (string, bool) {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			if part.Dollar {
				return "", false
			}
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			inner, ok := literal(part.Parts)
			if !ok || part.Dollar {
				return "", false
			}
			text.WriteString(inner)
		default:
			return "", false
		}
	}
	return text.String(), true
}

// allowancesFor is what "always" adds so that a call like this one is not asked about again. It is empty when no entry
// could be that narrow.
func allowancesFor(list []agents.Allowance, call agents.ToolCall) (added []agents.Allowance) {
	if call.Kind != agents.ToolExecute && call.Name != "" && len(call.Name) <= maxAllowance {
		return []agents.Allowance{{Tool: call.Name}}
	}
	if call.Command == nil {
		return nil
	}
	commands, _ := simpleCommands(call.Command.Text)
	for _, words := range commands {
		if listed(list, words) {
			continue
		}
		prefix, ok := quoted(usualPrefix(words))
		if !ok || len(prefix) > maxAllowance {
			return nil
		}
		added = withAllowances(added, []agents.Allowance{{Prefix: prefix}})
	}
	return added
}

var (
	hasSubcommands = regexp.MustCompile(`^(git|go|cargo|npm|pnpm|yarn|bun|make|just|uv|pip|poetry|mvn|gradle|dotnet|swift)$`)
	subcommand     = regexp.MustCompile(`^[a-z][a-z0-9:-]*$`)
	runsAnything   = regexp.MustCompile(`^(run|exec|x|dlx|tool|config|push|reset|clean)$`)
)

// usualPrefix is a tool and its subcommand where that names the job, and otherwise the whole command.
func usualPrefix(words []string) []string {
	if len(words) > 2 && hasSubcommands.MatchString(words[0]) && subcommand.MatchString(words[1]) && !runsAnything.MatchString(words[1]) {
		return words[:2]
	}
	return words
}

func quoted(words []string) (string, bool) {
	texts := make([]string, len(words))
	for i, word := range words {
		var err error
		if texts[i], err = syntax.Quote(word, syntax.LangPOSIX); err != nil {
			return "", false
		}
	}
	line := strings.Join(texts, " ")
	again, ok := prefixWords(line)
	return line, ok && slices.Equal(again, words)
}

func withAllowances(list, more []agents.Allowance) []agents.Allowance {
	list = slices.Clone(list)
	for _, a := range more {
		if !slices.Contains(list, a) {
			list = append(list, a)
		}
	}
	return list
}

// cleanAllowlist trims what a person typed, and refuses an entry that could never match.
func cleanAllowlist(typed []agents.Allowance) (list []agents.Allowance, err error) {
	for _, a := range typed {
		a.Tool, a.Prefix = strings.TrimSpace(a.Tool), strings.TrimSpace(a.Prefix)
		// Agents' own allowlists end a prefix with a star.
		a.Prefix = strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(a.Prefix, ":*"), " *"))
		if (a.Tool == "") == (a.Prefix == "") {
			return nil, problem(agents.CodeInvalid, "Give each entry a tool or a command prefix.", "An allowlist entry is empty, or has both a tool and a prefix.")
		}
		if len(a.Tool+a.Prefix) > maxAllowance {
			return nil, problem(agents.CodeTooLarge, "Give only the command's first words.", "An allowlist entry has at most %d bytes.", maxAllowance)
		}
		if _, ok := prefixWords(a.Prefix); a.Prefix != "" && !ok {
			return nil, problem(agents.CodeInvalid, "Give the first words of one command, such as: git status",
				"%q is not a command prefix.", shorten(a.Prefix, 80))
		}
		list = withAllowances(list, []agents.Allowance{a})
	}
	return list, nil
}
