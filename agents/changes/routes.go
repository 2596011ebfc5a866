package changes

import (
	"context"
	"slices"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
)

// inlineBytes is how much of a list is hunks, so that its first screens need no second request.
const inlineBytes = 96 << 10

// InScope is the part of a request that says what to compare.
type InScope struct {
	feature.InSession
	Scope    string `query:"scope" enum:"uncommitted,branch,turn,unseen" default:"uncommitted"`
	Turn     int64  `query:"turn" minimum:"0" doc:"For the scope turn. By default the last that changed files."`
	Previous bool   `query:"previous" doc:"For the scope unseen: since the look before the last, for a client that has just noted its own."`
}

// InFile is the part of a request that names one file of a scope.
type InFile struct {
	InScope
	Path    string `query:"path" required:"true" minLength:"1"`
	OldPath string `query:"old_path" doc:"Needed for a renamed file."`
}

// DiffRequest is the request of GetDiff.
type DiffRequest struct {
	InScope
	All bool `query:"all" doc:"Give every file its hunks."`
}

// ContentRequest is the request of GetContent.
type ContentRequest struct {
	InFile
	Version string `query:"version" required:"true"`
	Side    string `query:"side" enum:"old,new" default:"new"`
}

// OriginRequest is the request of GetOrigin.
type OriginRequest struct {
	InFile
	Version string `query:"version" required:"true"`
	Side    string `query:"side" enum:"old,new" default:"new" doc:"For a removed line, old asks which turn removed it."`
	Line    int    `query:"line" required:"true" minimum:"1"`
}

// MarkRequest is the request of MarkViewed.
type MarkRequest struct {
	feature.InSession
	Body ViewedMark
}

// RevertFileRequest is the request of Revert.
type RevertFileRequest struct {
	InFile
	Body RevertRequest
}

var GetDiff = feature.Endpoint[DiffRequest, DiffSet]{
	Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/diff", ID: "getDiff",
	Doc: "Compare a session's files with an earlier state",
}

var GetFile = feature.Endpoint[InFile, DiffFile]{
	Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/diff/file", ID: "getDiffFile",
	Doc: "Compare one file",
}

var GetContent = feature.Endpoint[ContentRequest, feature.File]{
	Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/diff/content", ID: "getDiffContent",
	Doc: "Get one side of a compared file",
}

var GetOrigin = feature.Endpoint[OriginRequest, LineOrigin]{
	Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/diff/origin", ID: "getLineOrigin",
	Doc: "Find the turn that wrote or removed a line",
}

var MarkViewed = feature.Endpoint[MarkRequest, feature.Nothing]{
	Permission: auth.Owner, Method: "PUT", Path: "/sessions/{id}/diff/viewed", ID: "markViewed",
	Doc: "Mark a file as viewed, until it changes",
}

var NoteLook = feature.Endpoint[feature.InSession, feature.Nothing]{
	Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/diff/looks", ID: "noteLook",
	Doc: "Note that the files have been looked at as they are now",
}

var Revert = feature.Endpoint[RevertFileRequest, Reverted]{
	Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/diff/revert", ID: "revertDiff",
	Doc: "Revert a hunk or a file, which makes a change that can be undone",
}

func (s *Service) diff(ctx context.Context, in *DiffRequest) (DiffSet, error) {
	c, err := s.compare(ctx, in.InScope)
	if err != nil {
		return DiffSet{}, err
	}
	viewed, err := s.viewed(ctx, in.ID)
	room := inlineBytes
	for _, p := range withRenames(c.pairs) {
		if ctx.Err() != nil {
			return DiffSet{}, ctx.Err()
		}
		file := p.describe()
		file.Viewed = viewed[file.Version]
		if size := hunkBytes(file.Hunks); file.Fold == "" && !file.Viewed && room > 0 {
			room -= size
		} else if !in.All {
			file.Hunks = nil
		}
		c.Files = append(c.Files, file)
	}
	return c.DiffSet, err
}

func (s *Service) file(ctx context.Context, in *InFile) (DiffFile, error) {
	_, p, err := s.one(ctx, *in, "")
	if err != nil {
		return DiffFile{}, err
	}
	viewed, err := s.viewed(ctx, in.ID)
	file := p.describe()
	file.Viewed = viewed[file.Version]
	return file, err
}

func (s *Service) content(ctx context.Context, in *ContentRequest) (feature.File, error) {
	_, p, err := s.one(ctx, in.InFile, in.Version)
	if err != nil {
		return feature.File{}, err
	}
	chosen := p.new
	if in.Side == "old" {
		chosen = p.old
	}
	if !chosen.HasContent() {
		return feature.File{}, agents.Problemf(agents.CodeNotFound, "%s has no %s side to show.", in.Path, in.Side)
	}
	return feature.NewFile(chosen.content, "no-store"), nil
}

// one compares a single file. A version that is not empty must be the file's.
func (s *Service) one(ctx context.Context, in InFile, version string) (*comparison, *pair, error) {
	only := []string{in.Path}
	if in.OldPath != "" {
		only = append(only, in.OldPath)
	}
	c, err := s.compare(ctx, in.InScope, only...)
	if err != nil {
		return nil, nil, err
	}
	pairs := withRenames(c.pairs)
	at := slices.IndexFunc(pairs, func(p *pair) bool { return p.label == in.Path })
	switch {
	case at < 0 && version == "":
		return nil, nil, agents.Problemf(agents.CodeNotFound, "%s is not among these changes.", in.Path).
			WithRemedy("Compare again.")
	case at < 0 || version != "" && version != pairs[at].version():
		return nil, nil, stale(in.Path)
	}
	return c, pairs[at], nil
}

// Totals counts the lines of a session's whole branch, committed or not.
func (s *Service) Totals(ctx context.Context, id string) (added, removed int, err error) {
	set, err := s.diff(ctx, &DiffRequest{InScope: InScope{InSession: feature.InSession{ID: id}, Scope: Branch}})
	for _, file := range set.Files {
		added, removed = added+file.Added, removed+file.Removed
	}
	return added, removed, err
}
