// Package patch turns the ways in which agents describe an edit into agents.Diff.
package patch

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"perch/agents"
)

// Between is the change from one text to another. An empty before is a new file.
func Between(path, before, after string) agents.Diff {
	diff := Unified(path, udiff.Unified("a", "b", before, after))
	if before == "" {
		diff.Change = "add"
	}
	return diff
}

// Deletion is the removal of a file with this content.
func Deletion(path, content string) agents.Diff {
	diff := Between(path, content, "")
	diff.Change = "delete"
	return diff
}

// Unified is the change in one file's unified diff, with or without file headers.
func Unified(path, text string) agents.Diff {
	diff := agents.Diff{Path: path, Change: "modify"}
	start := strings.Index("\n"+text, "\n@@")
	if start < 0 {
		return diff
	}
	diff.Patch.Text = text[start:]
	for line := range strings.Lines(diff.Patch.Text) {
		switch line[0] {
		case '+':
			diff.Added++
		case '-':
			diff.Removed++
		}
	}
	return diff
}
