package policy

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxParsed is the longest command that an allowlist can match.
const maxParsed = 16 << 10

// word is an argument without its quotes. One that the shell expands is kept as it was written.
type word struct {
	text    string
	expands bool // it has a pattern, braces or a tilde outside quotes
}

type (
	command  []word
	pipeline []command
)

func (c command) beginsWith(prefix command) bool {
	return len(prefix) <= len(c) && slices.Equal(prefix, c[:len(prefix)])
}

// plainWord needs no quotes in any place of a command.
var plainWord = regexp.MustCompile(`^[\w./:@%+,-][\w./:@%+,=-]*$`)

// String is the one spelling of a pipeline, whatever quotes and spaces it was written with.
func (p pipeline) String() string {
	var stages []string
	for _, c := range p {
		var texts []string
		for i, w := range c {
			special := i == 0 && (syntax.IsKeyword(w.text) || strings.Contains(w.text, "="))
			if !w.expands && (special || !plainWord.MatchString(w.text)) {
				w.text = "'" + strings.ReplaceAll(w.text, "'", `'\''`) + "'"
			}
			texts = append(texts, w.text)
		}
		stages = append(stages, strings.Join(texts, " "))
	}
	return strings.Join(stages, " | ")
}

func parse(line string) (*syntax.File, bool) {
	// The parser reads a carriage return as a space, and a shell does not.
	if len(line) > maxParsed || strings.ContainsAny(line, "\r\x00") {
		return nil, false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	return file, err == nil
}

// pipelines splits a line into the words of its commands. It is empty for any line that can do more than run those
// words: one with a substitution, a variable, an assignment, a redirection to a file, or a control structure.
func pipelines(line string) (all []pipeline) {
	file, ok := parse(line)
	if !ok {
		return nil
	}
	var visit func(stmt *syntax.Stmt, piped bool) bool
	visit = func(stmt *syntax.Stmt, piped bool) bool {
		if stmt.Background || stmt.Coprocess || slices.ContainsFunc(stmt.Redirs, touchesFile) {
			return false
		}
		switch node := stmt.Cmd.(type) {
		case *syntax.BinaryCmd:
			return visit(node.X, piped) && visit(node.Y, node.Op == syntax.Pipe || node.Op == syntax.PipeAll)
		case *syntax.CallExpr:
			c := make(command, len(node.Args))
			for i, arg := range node.Args {
				if c[i], ok = literal(line, arg); !ok {
					return false
				}
			}
			if !piped {
				all = append(all, nil)
			}
			all[len(all)-1] = append(all[len(all)-1], c)
			return len(node.Assigns) == 0
		}
		return false
	}
	for _, stmt := range file.Stmts {
		if !visit(stmt, false) {
			return nil
		}
	}
	return all
}

// oneCommand is empty unless the text is a single plain command.
func oneCommand(text string) command {
	if all := pipelines(text); len(all) == 1 && len(all[0]) == 1 {
		return all[0][0]
	}
	return nil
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

var (
	escaped       = regexp.MustCompile(`(?s)\\(.)`)
	escapedQuoted = regexp.MustCompile("\\\\([$`\"\\\\])")
	expansion     = regexp.MustCompile(`[*?\[$]|\{[^}]|\{$|(^|[=:])~|^=.`)
)

func literal(line string, arg *syntax.Word) (w word, ok bool) {
	for _, part := range arg.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			bare := escaped.ReplaceAllString(part.Value, "_")
			if strings.Contains(bare, `\`) {
				return w, false
			}
			w.expands = w.expands || expansion.MatchString(bare)
			w.text += escaped.ReplaceAllString(part.Value, "$1")
		case *syntax.SglQuoted:
			if part.Dollar {
				return w, false
			}
			w.text += part.Value
		case *syntax.DblQuoted:
			for _, inner := range part.Parts {
				text, plain := inner.(*syntax.Lit)
				if !plain || part.Dollar {
					return w, false
				}
				w.text += escapedQuoted.ReplaceAllString(text.Value, "$1")
			}
		default:
			return w, false
		}
	}
	if w.expands {
		w.text = line[arg.Pos().Offset():arg.End().Offset()]
	}
	return w, true
}
