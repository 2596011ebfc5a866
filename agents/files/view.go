package files

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"perch/agents"
	"perch/agents/feature"
	"perch/agents/folder"
)

const (
	// maxWhole is the largest file that is sent in one piece, and so the largest that can be edited.
	maxWhole = 1 << 20
	dumped   = 512
)

// ViewRequest asks for a file. One over 1 MiB comes in parts, by default its last.
type ViewRequest struct {
	feature.InSession
	Path   string `query:"path" required:"true" maxLength:"4096" doc:"Absolute, or relative to the working folder."`
	Guess  bool   `query:"guess" doc:"If there is no such path, look for files whose paths end like it."`
	Line   int64  `query:"line" minimum:"0" doc:"The part that holds this line."`
	From   int64  `query:"from" minimum:"0" doc:"The part that begins at this byte."`
	Before int64  `query:"before" minimum:"0" doc:"The part that ends before this byte."`
	Known  string `query:"known" maxLength:"100" doc:"Leave out the text if this is still its version."`
}

// FileView is a file as it is shown.
type FileView struct {
	Path    string `json:"path" doc:"With symlinks resolved. It is relative if it lies in the working folder."`
	Kind    string `json:"kind" enum:"text,picture,binary,folder,choice" doc:"The text of a binary file is its first bytes in hex."`
	Size    int64  `json:"size"`
	Version string `json:"version,omitempty"`
	FileText
	Part     *FilePart `json:"part,omitempty" doc:"Set if the text is not the whole file."`
	ReadOnly string    `json:"read_only,omitempty" doc:"Why a text cannot be edited."`
	Choices  []string  `json:"choices,omitempty" doc:"The files that a guessed path may mean."`
}

func (s *Service) view(ctx context.Context, in *ViewRequest) (FileView, error) {
	reach, err := s.scope(ctx, in.ID)
	if err != nil {
		return FileView{}, err
	}
	view, err := reach.view(ctx, in.Path, in)
	if in.Guess && agents.HasCode(err, agents.CodeNotFound) {
		choices, sure := s.guess(ctx, reach, in.Path)
		if sure {
			view, err = reach.view(ctx, choices[0], in)
		} else if len(choices) > 0 {
			return FileView{Path: in.Path, Kind: "choice", Choices: choices}, nil
		}
	}
	if view.Version == in.Known {
		view.Text = ""
	}
	return view, err
}

func (c scope) view(ctx context.Context, path string, in *ViewRequest) (FileView, error) {
	at, err := c.locate(path)
	if err != nil {
		return FileView{}, err
	}
	f, info, err := at.open()
	if err != nil {
		return FileView{}, err
	}
	defer f.Close()
	if info.IsDir() {
		return FileView{Path: at.shown, Kind: "folder"}, nil
	}
	view, err := read(ctx, f, info, in)
	view.Path = at.shown
	return view, at.explain(err)
}

func read(ctx context.Context, f *os.File, info fs.FileInfo, in *ViewRequest) (FileView, error) {
	view := FileView{Kind: "text", Size: info.Size(), Version: fmt.Sprint(info.Size(), "-", info.ModTime().UnixNano())}
	whole, wanted := view.Size <= maxWhole, int64(sniffed)
	if whole {
		wanted = view.Size
	}
	data, err := readAt(f, 0, wanted)
	if err != nil {
		return view, err
	}
	_, picture := folder.RasterType(data)
	switch {
	case picture && view.Size <= agents.MaxUploadBytes:
		view.Kind = "picture"
	case picture || Binary(data) && (!whole || !isUTF16(data)):
		view.Kind, view.Text = "binary", hex.Dump(data[:min(len(data), dumped)])
	case whole:
		view.FileText, view.Version = decode(data, true), versionOf(data)
		view.ReadOnly = whyReadOnly(info, data, view.FileText)
	default:
		view.Part, data, err = readPart(ctx, f, view.Size, in)
		view.FileText, view.ReadOnly = decode(data, false), whyReadOnly(info, nil, FileText{})
	}
	return view, err
}

func whyReadOnly(info fs.FileInfo, data []byte, text FileText) string {
	switch {
	case info.Size() > maxWhole:
		return "It is over 1 MiB."
	case text.Encoding == "other" || text.Encoding == "utf-16" || Binary(data):
		return "It is not UTF-8 text."
	case info.Mode().Perm()&0o200 == 0:
		return "It is write-protected."
	}
	return ""
}

// readAt returns less if the file has shrunk.
func readAt(f io.ReaderAt, from, size int64) ([]byte, error) {
	data := make([]byte, size)
	n, err := f.ReadAt(data, from)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}
