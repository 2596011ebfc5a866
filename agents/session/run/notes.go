package run

import (
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/folder"
)

// Untold is what goes to the agent with the next prompt.
type Untold struct {
	// Brief has added folders, which are introduced.
	Brief []string `json:"brief,omitempty"`
	Notes []string `json:"notes,omitempty"`
}

// Introduce notes the folders that a change of spec adds.
func (u *Untold) Introduce(was, now agents.Spec) {
	for _, dir := range now.ExtraDirs {
		if !slices.Contains(was.ExtraDirs, dir) {
			u.Brief = append(u.Brief, dir)
		}
	}
}

// Tell adds all of it to a prompt's text. Text after a slash command would become its arguments, so notes wait for a
// prompt in words.
func (u *Untold) Tell(text string, spec agents.Spec) string {
	if strings.HasPrefix(text, "/") {
		return text
	}
	parts := []string{text}
	for _, dir := range u.Brief {
		if slices.Contains(spec.ExtraDirs, dir) {
			parts = append(parts, folder.Brief(dir))
		}
	}
	parts, *u = append(parts, u.Notes...), Untold{}
	return strings.Join(parts, "\n\n")
}
