package changes

import (
	"slices"
	"strings"
	"unicode"

	"perch/agents/linediff"
)

const (
	contextLines = 3
	headingLines = 200 // how far up a heading is looked for
	headingBytes = 100
)

// hunks groups the edits whose context would touch.
func hunks(before, after []string, edits []linediff.Edit) (all []DiffHunk) {
	for len(edits) > 0 {
		n := 1
		for n < len(edits) && edits[n].A0-edits[n-1].A1 <= 2*contextLines {
			n++
		}
		all, edits = append(all, hunkOf(before, after, edits[:n])), edits[n:]
	}
	return all
}

func hunkOf(before, after []string, edits []linediff.Edit) DiffHunk {
	var text strings.Builder
	write := func(sign byte, lines []string) {
		for _, line := range lines {
			text.WriteByte(sign)
			text.WriteString(line)
			if !strings.HasSuffix(line, "\n") {
				text.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	first, last := edits[0], edits[len(edits)-1]
	above, below := min(contextLines, first.A0), min(contextLines, len(before)-last.A1)
	at := first.A0 - above
	for _, e := range edits {
		write(' ', before[at:e.A0])
		write('-', before[e.A0:e.A1])
		write('+', after[e.B0:e.B1])
		at = e.A1
	}
	write(' ', before[at:at+below])
	return DiffHunk{
		OldStart: first.A0 - above + 1, OldLines: above + last.A1 - first.A0 + below,
		NewStart: first.B0 - above + 1, NewLines: above + last.B1 - first.B0 + below,
		Heading: heading(after[:first.B0-above]), Text: text.String(),
	}
}

func heading(above []string) string {
	for _, line := range slices.Backward(above[max(0, len(above)-headingLines):]) {
		if unicode.IsLetter(rune(line[0])) {
			return strings.TrimSpace(strings.ToValidUTF8(line[:min(len(line), headingBytes)], ""))
		}
	}
	return ""
}

func hunkBytes(all []DiffHunk) (size int) {
	for _, hunk := range all {
		size += len(hunk.Text)
	}
	return size
}
