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
	// Seed names the blob that tells a new agent what has happened. It goes with each prompt until the agent has it.
	Seed string `json:"seed,omitempty"`
	// Sown says that it went with the last one.
	Sown bool `json:"sown,omitempty"`
}

// refusals are the model's, and so come after the agent has stored the prompt.
var refusals = []string{
	agents.CodeQuotaSpent, agents.CodeRateLimited, agents.CodeModelFailed, agents.CodeModelSpent, agents.CodeSignedOut,
}

// Note drops the seed once an event shows that the agent has stored the prompt that carried it.
func (u *Untold) Note(payload agents.Payload, conversation string) {
	stored := false
	switch e := payload.(type) {
	case *agents.Message, *agents.ToolCalled:
		stored = true
	case *agents.TurnEnded:
		stored = conversation != "" &&
			(e.Outcome == agents.OutcomeCompleted || e.Problem != nil && slices.Contains(refusals, e.Problem.Code))
	}
	if stored && u.Sown {
		u.Seed, u.Sown = "", false
	}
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
func (u *Untold) Tell(text string, spec agents.Spec, blob func(name string) ([]byte, error)) (string, error) {
	if u.Sown = false; strings.HasPrefix(text, "/") {
		return text, nil
	}
	parts := []string{text}
	if u.Seed != "" {
		seed, err := blob(u.Seed)
		if err != nil {
			return "", err
		}
		parts = append(parts, string(seed))
	}
	for _, dir := range u.Brief {
		if slices.Contains(spec.ExtraDirs, dir) {
			parts = append(parts, folder.Brief(dir))
		}
	}
	parts, *u = append(parts, u.Notes...), Untold{Seed: u.Seed, Sown: u.Seed != ""}
	return strings.Join(parts, "\n\n"), nil
}
