package checkoutcmd

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/undo"
	"perch/cmd/perch/cli"
	"perch/node/terminal"
)

func (g Commands) Undo() *cobra.Command {
	cmd := &cobra.Command{Use: "undo ID", Short: "Take back a session's last change to its files, which may be an undo",
		Args: cli.Takes(1, 1), ValidArgsFunction: g.CompleteSessions(false)}
	flags := cmd.Flags()
	turn := flags.Int64("turn", 0, "undo the turn with this `number` instead")
	yes := flags.Bool("yes", false, "do it; without this, only show what would change")
	include := flags.StringArray("include", nil,
		"also undo this file or folder that is listed apart, by its `path` as shown")
	exclude := flags.StringArray("exclude", nil, "leave this file or folder alone, by its `path` as shown")
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := g.Session(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		var list undo.ChangeList
		err = undo.ListChanges.Call(cmd.Context(), g, s.In(), &list)
		if err != nil {
			return err
		}
		changes := slices.DeleteFunc(list.Changes, func(c undo.Change) bool { return *turn != 0 && c.Turn != *turn })
		if len(changes) == 0 {
			return errors.New("there is nothing to undo: no file changed, or its snapshot has expired")
		}
		change := changes[len(changes)-1]
		which, out := undo.InChange{ID: change.ID}, cmd.OutOrStdout()
		var preview undo.UndoPreview
		if err := undo.PreviewUndo.Call(cmd.Context(), g, which, &preview); err != nil {
			return err
		}
		request, err := tick(&preview, *include, *exclude)
		if err != nil {
			return err
		}
		if *asJSON && !*yes {
			return cli.PrintJSON(cmd, preview)
		}
		if !*asJSON {
			sayPreview(out, change, preview, !*yes)
		}
		if !*yes && len(preview.Diffs) > 0 {
			cli.Say(cmd.ErrOrStderr(), "Nothing was changed. Add --yes to do it.")
			return nil
		}
		// With no file to change, the refusal says why.
		var result undo.UndoResult
		if err := undo.UndoChange.Call(cmd.Context(), g, undo.UndoChangeRequest{InChange: which, Body: request},
			&result); err != nil {
			return err
		}
		if *asJSON {
			return cli.PrintJSON(cmd, result)
		}
		if len(result.Lost) > 0 {
			cli.Say(out, "Undone, except for what cannot come back.")
		} else {
			cli.Say(out, "Undone.")
		}
		return nil
	}
	return cmd
}

// tick moves files between a preview's two lists, and returns the request that does the same.
func tick(preview *undo.UndoPreview, include, exclude []string) (undo.UndoRequest, error) {
	request, used := undo.UndoRequest{Version: preview.Version}, map[string]bool{}
	names := func(typed []string, path string) (found bool) {
		for _, name := range typed {
			full := filepath.Clean(name)
			if !filepath.IsAbs(name) {
				full = filepath.Join(preview.Root, name)
			}
			if name != "" && folder.Within(path, full) {
				used[name], found = true, true
			}
		}
		return found
	}
	var all []undo.ApartDiff
	for _, diff := range preview.Diffs {
		all = append(all, undo.ApartDiff{Diff: diff})
	}
	all, preview.Diffs, preview.Apart = append(all, preview.Apart...), []agents.Diff{}, nil
	for _, file := range all {
		included, excluded := names(include, file.Path), names(exclude, file.Path)
		if file.Reason == "" && excluded {
			request.Exclude, file.Reason = append(request.Exclude, file.Path), "excluded"
		} else if file.Reason != "" && included && !excluded {
			request.Include, file.Reason = append(request.Include, file.Path), ""
		}
		if file.Reason == "" {
			preview.Diffs = append(preview.Diffs, file.Diff)
		} else {
			preview.Apart = append(preview.Apart, file)
		}
	}
	for _, name := range slices.Concat(include, exclude) {
		if !used[name] {
			return request, fmt.Errorf("%q is not among this change's files; run the command without it to list them",
				name)
		}
	}
	return request, nil
}

func sayPreview(out io.Writer, change undo.Change, preview undo.UndoPreview, patches bool) {
	name := func(path string) string { return terminal.Cell(strings.TrimPrefix(path, preview.Root+"/"), 400) }
	if change.Turn == 0 {
		cli.Say(out, "Reversing an undo:")
	} else {
		cli.Say(out, "Undoing turn %d:", change.Turn)
	}
	sayDiffs(out, preview.Root, preview.Diffs, patches)
	if len(preview.Apart) > 0 {
		cli.Say(out, "Left alone, unless named with --include:")
	}
	for _, file := range preview.Apart {
		cli.Say(out, "  %s (%s)", name(file.Path), file.Reason)
	}
	if len(preview.Lost) > 0 {
		cli.Say(out, "Cannot be undone:")
	}
	for _, file := range preview.Lost {
		cli.Say(out, "  %s (%s)", name(file.Path), terminal.Cell(file.Reason, 400))
	}
}
