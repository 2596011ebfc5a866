package changes

import (
	"bytes"
	"cmp"
	"regexp"
	"unicode/utf8"

	"perch/agents/folder"
	"perch/agents/linediff"
	"perch/agents/snapshot"
)

// A file starts folded beyond either.
const (
	hugeLines = 1500
	hugeBytes = 256 << 10
)

var (
	generatedName = regexp.MustCompile(`(^|/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|` +
		`(vendor|node_modules|dist)/.*)$|\.(lock|min\.js|min\.css|js\.map|css\.map|pb\.go)$`)
	generatedHead = regexp.MustCompile(`(?im)^\W*(code generated .*do not edit|@generated\b|` +
		`(this file (is|was) )?auto-?generated\b)`)
)

func (p *pair) describe() DiffFile {
	file := DiffFile{Path: p.label, Change: "modify", Kind: p.kind(), OldSize: len(p.old.content),
		Size: len(p.new.content), Version: p.version(), Current: p.current, Locked: p.locked(), Remarks: p.remarks()}
	switch {
	case p.renamed != nil:
		file.Change, file.OldPath = "rename", p.renamed.label
	case p.old.absent():
		file.Change = "add"
	case p.new.absent():
		file.Change = "delete"
	}
	if p.old.gitMode() != p.new.gitMode() {
		file.OldMode, file.Mode = p.old.gitMode(), p.new.gitMode()
	}
	if file.Kind == "text" {
		before, after := linediff.Split(string(p.old.content)), linediff.Split(string(p.new.content))
		edits := linediff.Edits(before, after)
		for _, e := range edits {
			file.Added, file.Removed = file.Added+e.B1-e.B0, file.Removed+e.A1-e.A0
		}
		file.Lines, file.Hunks = len(after), hunks(before, after, edits)
		file.CRLF = allCRLF(p.old.content) && allCRLF(p.new.content) &&
			(bytes.Contains(p.old.content, []byte("\r\n")) || bytes.Contains(p.new.content, []byte("\r\n")))
	}
	switch {
	case p.isGenerated():
		file.Fold = "generated"
	case file.Added+file.Removed > hugeLines || hunkBytes(file.Hunks) > hugeBytes, p.leftOut() == overLimit:
		file.Fold = "huge"
	}
	return file
}

// isGenerated goes by the old side's first lines where there is one, so that a change cannot fold itself away.
func (p *pair) isGenerated() bool {
	head := p.old.content
	if p.old.absent() {
		head = p.new.content
	}
	head = head[:min(len(head), 400)]
	return p.generated || generatedName.MatchString(p.label) ||
		bytes.Contains(head, []byte("enerated")) && generatedHead.Match(head)
}

func (p *pair) leftOut() string { return cmp.Or(p.new.LeftOut, p.old.LeftOut) }

func (p *pair) kind() string {
	isPicture := func(s side) bool {
		_, raster := folder.RasterType(s.content)
		return raster || s.absent()
	}
	switch {
	case p.leftOut() != "":
		return "other"
	case p.old.isText() && p.new.isText():
		return "text"
	case isPicture(p.old) && isPicture(p.new):
		return "picture"
	}
	return "binary"
}

func (p *pair) remarks() (remarks []string) {
	if p.apart != "" {
		remarks = append(remarks, "Set apart: "+p.apart+".")
	}
	switch {
	case p.leftOut() == snapshot.Repository:
		remarks = append(remarks, "A repository of its own. The files in it are not compared.")
	case p.leftOut() != "":
		remarks = append(remarks, "Not compared: "+p.leftOut()+".")
	case p.old.Kind == snapshot.Link || p.new.Kind == snapshot.Link:
		remarks = append(remarks, "A symbolic link, shown as its target.")
	case p.old.isText() && p.new.isText() && (!utf8.Valid(p.old.content) || !utf8.Valid(p.new.content)):
		remarks = append(remarks, "Not UTF-8, so some characters show as \uFFFD.")
	}
	return remarks
}

func (p *pair) locked() string {
	switch {
	case p.leftOut() != "":
		return "Its content was not compared."
	case !p.current:
		return "The file on disk is not the one shown."
	case p.filtered:
		return "Git stores it through a filter, which perch does not run."
	}
	return ""
}

func allCRLF(content []byte) bool {
	return bytes.Count(content, []byte("\r\n")) == bytes.Count(content, []byte("\n"))
}
