// Package history indexes the conversations that agents have had in a terminal, hands them between the terminal and
// perch, forks them, and searches them together with perch's own sessions.
package history

import (
	"time"

	"perch/agents"
)

// Conversation is one that an agent has stored.
type Conversation struct {
	ID         string    `json:"id" doc:"The agent's own id."`
	Agent      string    `json:"agent"`
	Account    string    `json:"account,omitempty"`
	Title      string    `json:"title"`
	Dir        string    `json:"working_dir"`
	Repository string    `json:"repository,omitempty" doc:"Where the work happened."`
	Active     time.Time `json:"active_at"`
}

// Recent is a page of the conversations that no session has taken over, the latest first.
type Recent struct {
	Conversations []Conversation `json:"conversations"`
	Next          string         `json:"next,omitempty" doc:"Pass it as after for the next page."`
	Listing       bool           `json:"listing" doc:"The agents' folders are being looked through."`
}

// Standing is a conversation and who has it.
type Standing struct {
	Conversation
	Held    bool   `json:"held" doc:"A terminal has it open."`
	Session string `json:"session,omitempty" doc:"The session that has taken it over."`
}

// Hit is a prompt or a reply that matches a search.
type Hit struct {
	Session      string    `json:"session,omitempty" doc:"Set for a hit in a session."`
	Conversation string    `json:"conversation,omitempty" doc:"Set for a hit in an agent's own transcript."`
	Seq          int64     `json:"seq" doc:"The event."`
	Role         string    `json:"role" enum:"prompt,reply"`
	At           time.Time `json:"at"`
	Agent        string    `json:"agent"`
	Title        string    `json:"title"`
	Dir          string    `json:"working_dir"`
	Before       string    `json:"before" doc:"The text that leads up to the match."`
	Match        string    `json:"match"`
	After        string    `json:"after"`
}

// Hits is a page of a search, the latest first.
type Hits struct {
	Hits     []Hit  `json:"hits"`
	Next     string `json:"next,omitempty" doc:"Pass it as after for the next page."`
	Indexing bool   `json:"indexing" doc:"Some text has yet to be indexed."`
}

// TerminalCommand continues a conversation in a terminal.
type TerminalCommand struct {
	Dir     string   `json:"dir"`
	Program string   `json:"program"`
	Args    []string `json:"args"`
	Env     []string `json:"env" doc:"NAME=VALUE sets a variable, and NAME alone removes it."`
	Line    string   `json:"line" doc:"The same, for a POSIX shell."`
}

func errHeld() *agents.Problem {
	return agents.Problemf(agents.CodeBusy, "This conversation is open in a terminal.").
		WithRemedy("Quit it there to go on here. Until then you can watch it or fork it.")
}

func errNoConversation(id string) *agents.Problem {
	return agents.Problemf(agents.CodeNotFound, "There is no conversation %.80q on this machine.", id).
		WithRemedy("The agent may have removed its file. `perch history` lists what is there.")
}
