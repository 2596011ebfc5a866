package claude

import (
	"fmt"
	"os"
	"strings"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/patch"
)

// maxDiffedFile bounds the file that is read to put a proposed edit in its place.
const maxDiffedFile = 1 << 20

// proposedDiffs knows only the call, so its line numbers count from the start of the replaced text.
func proposedDiffs(call agents.ToolCall, input arguments) []agents.Diff {
	if call.Name == "Write" {
		return []agents.Diff{patch.Between(call.Paths[0], "", input.text("content"))}
	}
	return []agents.Diff{
		patch.Between(call.Paths[0], wholeLines(input.text("old_string")), wholeLines(input.text("new_string"))),
	}
}

func wholeLines(text string) string {
	if text == "" {
		return ""
	}
	return strings.TrimSuffix(text, "\n") + "\n"
}

// diffsOnDisk shows a call that waits for approval against the file as it is. It reads no file outside the folders.
func diffsOnDisk(call agents.ToolCall, input arguments, folders []string) []agents.Diff {
	path := call.Paths[0]
	info, err := os.Stat(path)
	if err != nil {
		return call.Diffs
	}
	diff := call.Diffs[0]
	if _, _, inside := folder.Locate(folders, path); inside && info.Mode().IsRegular() && info.Size() <= maxDiffedFile {
		data, err := os.ReadFile(path)
		switch before, old := string(data), input.text("old_string"); {
		case err != nil:
		case call.Name == "Write":
			diff = patch.Between(path, before, input.text("content"))
		case old == "" || !strings.Contains(before, old):
		case input.flag("replace_all"):
			diff = patch.Between(path, before, strings.ReplaceAll(before, old, input.text("new_string")))
		default:
			diff = patch.Between(path, before, strings.Replace(before, old, input.text("new_string"), 1))
		}
	}
	diff.Change = "modify"
	return []agents.Diff{diff}
}

// diffs is what a finished Write or Edit changed.
func (r toolResult) diffs(dir string) []agents.Diff {
	if r.FilePath == "" {
		return nil
	}
	path := absolute(dir, r.FilePath)
	if r.Type == "create" {
		return []agents.Diff{patch.Between(path, "", r.Content)}
	}
	var hunks strings.Builder
	for _, hunk := range r.StructuredPatch {
		fmt.Fprintf(&hunks, "@@ -%d,%d +%d,%d @@\n%s\n", hunk.OldStart, hunk.OldLines, hunk.NewStart, hunk.NewLines,
			strings.Join(hunk.Lines, "\n"))
	}
	if hunks.Len() == 0 {
		return nil
	}
	return []agents.Diff{patch.Unified(path, hunks.String())}
}
