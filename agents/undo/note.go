package undo

import (
	"fmt"
	"strings"

	"perch/agents"
	"perch/agents/snapshot"
)

// note tells the agent what an undo did to its files. Paths are quoted, so that a name cannot pass for a sentence.
func note(turn int64, undone []snapshot.Change, left, lost []agents.FileRemark) string {
	const named = 50
	var text strings.Builder
	list := func(turnHeader string, remarks []agents.FileRemark) {
		if len(remarks) > 0 {
			text.WriteString("\n" + turnHeader)
		}
		for _, remark := range remarks[:min(len(remarks), named)] {
			fmt.Fprintf(&text, "\n- %q (%s)", remark.Path, remark.Reason)
		}
		if len(remarks) > named {
			fmt.Fprintf(&text, "\n- and %d more", len(remarks)-named)
		}
	}
	if turn == 0 {
		text.WriteString("Note from perch: the user reversed an earlier undo of file changes.")
	} else {
		fmt.Fprintf(&text, "Note from perch: the user undid file changes from turn %d of this session.", turn)
	}
	text.WriteString(" Read these files again before you rely on them.")
	done := make([]agents.FileRemark, len(undone))
	for i, step := range undone {
		done[i] = agents.FileRemark{Path: step.Path(), Reason: "as it was before"}
		if step.To.Kind == snapshot.Absent {
			done[i].Reason = "removed"
		}
	}
	list("Put back:", done)
	list("Left as they are:", left)
	list("Could not be put back:", lost)
	return text.String()
}
