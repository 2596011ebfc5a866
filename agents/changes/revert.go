package changes

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/linediff"
	"perch/agents/snapshot"
	"perch/agents/undo"
)

func (s *Service) revert(ctx context.Context, in *RevertFileRequest) (Reverted, error) {
	if in.Body.Version == "" {
		return Reverted{}, agents.Problemf(agents.CodeInvalid, "A revert needs the version of the file's diff.")
	}
	_, p, err := s.one(ctx, in.InFile, in.Body.Version)
	if err != nil {
		return Reverted{}, err
	}
	file := p.describe()
	if file.Locked != "" {
		return Reverted{}, agents.Problemf(undo.CodeCannot, "%s cannot be reverted here. %s", p.label, file.Locked).
			WithRemedy("Try another scope, or ask the agent to take it back.")
	}
	if in.Body.Hunk > len(file.Hunks) {
		return Reverted{}, agents.Problemf(agents.CodeInvalid, "%s has no hunk %d.", p.label, in.Body.Hunk)
	}
	done, what := Reverted{Path: p.label}, "the changes to"
	rewrite := undo.Rewrite{Root: p.root, Files: p.wholeRevert()}
	if in.Body.Hunk > 0 && p.old.Kind == snapshot.File && p.new.Kind == snapshot.File {
		hunk := file.Hunks[in.Body.Hunk-1]
		rewrite.Files, done.Line = p.hunkRevert(hunk), hunk.NewStart
		what = fmt.Sprintf("the change near line %d of", hunk.NewStart)
	}
	rewrite.Note = fmt.Sprintf("Note from perch: the user reverted %s %q. Read it again before you rely on it.", what,
		filepath.Join(p.root, p.name))
	if p.renamed != nil && done.Line == 0 {
		rewrite.Note += fmt.Sprintf(" It is %q again.", filepath.Join(p.root, p.renamed.name))
	}
	rewrite.Event = func(change int64) agents.Payload { return &Reverted{change, done.Path, done.Line} }
	done.Change, err = s.Undo.Rewrite(ctx, in.ID, rewrite)
	return done, err
}

func (p *pair) wholeRevert() []undo.NewContent {
	back := undo.NewContent{Name: p.name, Was: p.new.State, Kind: p.old.Kind, Mode: p.old.Mode, Content: p.old.content}
	if p.renamed == nil {
		return []undo.NewContent{back}
	}
	back.Name, back.Was = p.renamed.name, snapshot.State{}
	return []undo.NewContent{back, {Name: p.name, Was: p.new.State}}
}

// hunkRevert keeps the file's name and mode, and every byte outside the hunk.
func (p *pair) hunkRevert(hunk DiffHunk) []undo.NewContent {
	before, after := linediff.Split(string(p.old.content)), linediff.Split(string(p.new.content))
	lines := slices.Concat(after[:hunk.NewStart-1], before[hunk.OldStart-1:][:hunk.OldLines],
		after[hunk.NewStart-1+hunk.NewLines:])
	return []undo.NewContent{{Name: p.name, Was: p.new.State, Kind: snapshot.File, Mode: p.new.Mode,
		Content: []byte(strings.Join(lines, ""))}}
}
