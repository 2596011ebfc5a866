package checkoutcmd

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"perch/agents/changes"
	"perch/agents/folder"
	"perch/cmd/perch/cli"
	"perch/node/terminal"
)

func (g Commands) Diff() *cobra.Command {
	cmd := &cobra.Command{Use: "diff ID [PATH...]",
		Short: "Show a session's uncommitted changes, or those of another scope", Args: cli.Takes(1, 1000),
		ValidArgsFunction: g.CompleteSessions(false)}
	flags := cmd.Flags()
	branch := flags.Bool("branch", false, "since the branch left its base, committed or not")
	turn := flags.String("turn", "", "what the turn with this `number` changed, or \"last\"")
	unseen := flags.Bool("unseen", false, "since you last opened Changes in the app")
	stat := flags.Bool("stat", false, "list the files, without their lines")
	asJSON := cli.JSONFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("branch", "turn", "unseen")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request := changes.DiffRequest{All: !*stat}
		switch {
		case *branch:
			request.Scope = changes.Branch
		case *unseen:
			request.Scope = changes.Unseen
		case flags.Changed("turn"):
			request.Scope = changes.Turn
			request.Turn, _ = strconv.ParseInt(strings.TrimSpace(*turn), 10, 64)
			if request.Turn < 1 && !strings.EqualFold(strings.TrimSpace(*turn), "last") {
				return errors.New(`--turn takes a turn's number, or "last"`)
			}
		}
		s, err := g.Session(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		request.InSession = s.In()
		var set changes.DiffSet
		if err := changes.GetDiff.Call(cmd.Context(), g, request, &set); err != nil {
			return err
		}
		set.Files = slices.DeleteFunc(set.Files, func(file changes.DiffFile) bool {
			return len(args) > 1 && !slices.ContainsFunc(args[1:], func(typed string) bool {
				return covers(s.Spec.Dir, typed, file.Path) ||
					file.OldPath != "" && covers(s.Spec.Dir, typed, file.OldPath)
			})
		})
		if *asJSON {
			return cli.PrintJSON(cmd, set)
		}
		return sayDiffSet(cmd, set, *stat)
	}
	return cmd
}

// covers reports whether a path is at or below one that was typed. Each is absolute, or relative to dir.
func covers(dir, typed, path string) bool {
	full := func(name string) string {
		if filepath.IsAbs(name) {
			return filepath.Clean(name)
		}
		return filepath.Join(dir, name)
	}
	return folder.Within(full(path), full(typed))
}

// sayDiffSet gives a pipe the exact lines, so that it can apply them.
func sayDiffSet(cmd *cobra.Command, set changes.DiffSet, stat bool) error {
	out := cmd.OutOrStdout()
	for _, file := range set.Files {
		name := terminal.Cell(file.Path, 400)
		for _, remark := range file.Remarks {
			cli.Say(cmd.ErrOrStderr(), "%s: %s", name, remark)
		}
		if stat {
			cli.Say(out, "%-7s %s +%d -%d", file.Change, name, file.Added, file.Removed)
			continue
		}
		text := unified(file)
		if cli.IsTerminal(out) {
			text = cli.Printable(text)
		}
		if _, err := io.WriteString(out, text); err != nil {
			return err
		}
	}
	if set.More > 0 {
		cli.Say(cmd.ErrOrStderr(), "%d more files are over the limit, and were not compared.", set.More)
	} else if len(set.Files) == 0 {
		cli.Say(cmd.ErrOrStderr(), "No changes.")
	}
	return nil
}

// unified writes a file's difference as git does.
func unified(file changes.DiffFile) string {
	var text strings.Builder
	oldPath := file.Path
	if file.OldPath != "" {
		oldPath = file.OldPath
	}
	from, to := quoted("a/"+strings.TrimPrefix(oldPath, "/")), quoted("b/"+strings.TrimPrefix(file.Path, "/"))
	fmt.Fprintf(&text, "diff --git %s %s\n", from, to)
	switch {
	case file.Change == "add":
		from = "/dev/null"
		fmt.Fprintf(&text, "new file mode %s\n", file.Mode)
	case file.Change == "delete":
		to = "/dev/null"
		fmt.Fprintf(&text, "deleted file mode %s\n", file.OldMode)
	case file.Mode != "":
		fmt.Fprintf(&text, "old mode %s\nnew mode %s\n", file.OldMode, file.Mode)
	}
	if file.OldPath != "" {
		fmt.Fprintf(&text, "rename from %s\nrename to %s\n", quoted(file.OldPath), quoted(file.Path))
	}
	if file.Kind != "text" {
		fmt.Fprintf(&text, "Binary files %s and %s differ\n", from, to)
	} else if len(file.Hunks) > 0 {
		fmt.Fprintf(&text, "--- %s\n+++ %s\n", from, to)
	}
	for _, h := range file.Hunks {
		header := fmt.Sprintf("@@ -%s +%s @@ %s", span(h.OldStart, h.OldLines), span(h.NewStart, h.NewLines), h.Heading)
		text.WriteString(strings.TrimSpace(header) + "\n" + h.Text)
	}
	return text.String()
}

func span(start, lines int) string {
	if lines == 0 {
		start--
	}
	return fmt.Sprintf("%d,%d", start, lines)
}

// quoted keeps a name on one line, in the way that git reads.
func quoted(name string) string {
	var escaped []byte
	for _, b := range []byte(name) {
		if b < ' ' || b == '"' || b == '\\' || b == 0x7f {
			escaped = fmt.Appendf(escaped, `\%03o`, b)
		} else {
			escaped = append(escaped, b)
		}
	}
	if len(escaped) == len(name) {
		return name
	}
	return `"` + string(escaped) + `"`
}
