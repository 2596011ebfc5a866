package codex

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"

	"github.com/google/uuid"

	"perch/agents/archive"
	"perch/agents/jsonrpc"
)

var _ archive.Filed = Driver{}

var rolloutName = regexp.MustCompile(`^sessions/\d{4}/\d\d/\d\d/rollout-[\dT-]{19}-([0-9a-f-]{36})[0-9a-f_-]*\.jsonl$`)

// Files are the conversation's rollouts, those that they go on from, and those of its subagents at any depth.
func (Driver) Files(home fs.FS, conversation string) []string {
	names, _ := fs.Glob(home, fmt.Sprintf(transcripts, conversation))
	if names == nil {
		return nil
	}
	// Names are in the order of time, so a subagent comes after its parent.
	all, _ := fs.Glob(home, fmt.Sprintf(transcripts, "*"))
	parents := []string{conversation}
	for _, name := range all {
		own := rolloutName.FindStringSubmatch(name)
		if own == nil || path.Dir(name) < path.Dir(names[0]) || slices.Contains(names, name) {
			continue
		}
		source := heading(home, name).Payload.Source.Subagent
		if slices.ContainsFunc(parents, func(id string) bool { return bytes.Contains(source, []byte(id)) }) {
			names, parents = append(names, name), append(parents, own[1])
		}
	}
	for i := 0; i < len(names); i++ {
		base := heading(home, names[i]).Payload.Base.Rollout
		for _, name := range all {
			if is, _ := path.Match("*"+base+".jsonl", path.Base(name)); uuid.Validate(base) == nil && is &&
				!slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func heading(home fs.FS, name string) (line rolloutLine) {
	if file, err := home.Open(name); err == nil {
		defer file.Close()
		text, _ := bufio.NewReader(io.LimitReader(file, 4<<20)).ReadBytes('\n')
		line = jsonrpc.Decode[rolloutLine](text)
	}
	return line
}

func (Driver) Placed(name, _, _ string) string { return rolloutName.FindString(name) }
