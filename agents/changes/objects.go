package changes

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"perch/agents/git"
	"perch/agents/snapshot"
	"perch/store"
)

const (
	ordinary = "100644"
	gitlink  = "160000"
	// maxBlob is the size up to which snapshots read a file.
	maxBlob = 10 << 20
)

// blob is an object that is to be read into a side.
type blob struct {
	git.Object
	into *side
}

func isFile(o git.Object) bool { return o.Mode != "" && o.Mode != git.Absent && o.Mode != gitlink }

// read fills in sides with at most room bytes, and returns the room that is left.
func (r *checkout) read(blobs []blob, room int64) int64 {
	var files, fitting []blob
	for _, b := range blobs {
		if b.Mode == gitlink {
			*b.into = repositoryAt(b.ID)
		} else if isFile(b.Object) {
			files = append(files, b)
		}
	}
	sizes := strings.Split(r.batch(files, "--batch-check=%(objectsize)"), "\n")
	for i, b := range files[:min(len(files), len(sizes))] {
		b.into.State = snapshot.State{Kind: snapshot.File, Mode: 0o644, Hash: b.ID}
		switch b.Mode {
		case git.Link:
			b.into.Kind, b.into.Mode = snapshot.Link, 0
		case git.Executable:
			b.into.Mode = 0o755
		}
		switch size, err := strconv.ParseInt(sizes[i], 10, 64); {
		case err != nil:
			b.into.LeftOut = "missing from the repository"
		case size > maxBlob:
			b.into.LeftOut = snapshot.TooLarge
		case room <= 0:
			b.into.LeftOut = overLimit
		default:
			fitting, room = append(fitting, b), room-size
		}
	}
	output := []byte(r.batch(fitting, "--batch=%(objectsize)"))
	for _, b := range fitting {
		header, rest, _ := bytes.Cut(output, []byte("\n"))
		size, err := strconv.Atoi(string(header))
		if err != nil || size >= len(rest) {
			b.into.LeftOut = snapshot.Unreadable
			continue
		}
		b.into.content, b.into.Hash, output = rest[:size:size], store.Hash(rest[:size]), rest[size+1:]
	}
	return room
}

func (r *checkout) batch(blobs []blob, how string) string {
	if len(blobs) == 0 {
		return ""
	}
	var ids strings.Builder
	for _, b := range blobs {
		ids.WriteString(b.ID + "\n")
	}
	return r.Feed(ids.String(), "cat-file", "--buffer", how)
}

// applyAttributes makes each side from git what a checkout of it would be, as far as that takes no program.
func (r *checkout) applyAttributes(pairs []*pair) {
	if len(pairs) == 0 {
		return
	}
	names := []string{"linguist-generated", "filter", "working-tree-encoding", "text", "eol"}
	var paths strings.Builder
	for _, p := range pairs {
		paths.WriteString(path.Join(r.below, p.name) + "\x00")
	}
	// Each answer is a path, a name and a value, which may be empty.
	answers := strings.Split(r.Feed(paths.String(), slices.Concat([]string{"check-attr", "-z", "--stdin"}, names)...),
		"\x00")
	autoCRLF, _ := r.Ask("config", "--type=bool-or-str", "core.autocrlf")
	fileMode, _ := r.Ask("config", "--type=bool", "core.filemode")
	if len(answers) < 3*len(names)*len(pairs) {
		return
	}
	for i, p := range pairs {
		value := func(name string) string {
			return strings.TrimPrefix(answers[3*(i*len(names)+slices.Index(names, name))+2], "unspecified")
		}
		set := func(name string) bool { return !slices.Contains([]string{"", "unset", "false"}, value(name)) }
		p.generated = set("linguist-generated")
		if !p.inGit || p.old.Kind != snapshot.File {
			continue
		}
		p.filtered = set("filter") || set("working-tree-encoding")
		if p.new.Kind == snapshot.File && p.new.LeftOut != snapshot.Repository {
			p.old.Mode = withExecutable(p.new.Mode, p.old.Mode&0o100 != 0)
			if fileMode == "false" {
				p.old.Mode = p.new.Mode
			}
		}
		converts := value("text") != "unset" && (set("text") || set("eol") || autoCRLF == "true" || autoCRLF == "input")
		usesCRLF := 2*bytes.Count(p.new.content, []byte("\r\n")) > bytes.Count(p.new.content, []byte("\n"))
		if p.new.absent() {
			usesCRLF = value("eol") == "crlf" || value("eol") == "" && autoCRLF == "true"
		}
		if converts && usesCRLF && p.old.isText() && !bytes.Contains(p.old.content, []byte("\r")) {
			p.old.content = bytes.ReplaceAll(p.old.content, []byte("\n"), []byte("\r\n"))
			p.old.Hash = store.Hash(p.old.content)
		}
	}
}

// withExecutable changes a mode only in what git keeps of it.
func withExecutable(mode fs.FileMode, executable bool) fs.FileMode {
	switch {
	case executable == (mode&0o100 != 0):
		return mode
	case executable:
		return mode | 0o100 | mode&0o044>>2
	}
	return mode &^ 0o111
}
