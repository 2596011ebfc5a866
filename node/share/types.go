// Package share lets someone without an account watch one session, or prompt it, through a public link.
package share

import (
	"time"

	"perch/agents"
)

// Tier is the most that a link's guests may do. Beyond watching, each must pair first.
type Tier string

const (
	TierWatch Tier = "watch"
	TierAsk   Tier = "ask"  // prompt an agent that reads the project
	TierWork  Tier = "work" // prompt an agent that edits it
)

// NewShare describes a link to make.
type NewShare struct {
	Tier    Tier  `json:"tier,omitempty" enum:"watch,ask,work" doc:"watch by default."`
	Seconds int64 `json:"seconds,omitempty" minimum:"1" maximum:"2592000" doc:"How long it lasts. A day by default."`
	FromNow bool  `json:"from_now,omitempty" doc:"Hide what has happened so far."`
	Details bool  `json:"details,omitempty" doc:"Show tool input and output, and thinking."`
	Turns   int   `json:"turns,omitempty" minimum:"1" maximum:"200" doc:"How many prompts its guests may send in all. 20 by default."`
	Replace bool  `json:"replace,omitempty" doc:"Revoke the session's present link, if it has one."`
}

// Share is a live link, as its owner sees it.
type Share struct {
	ID        string       `json:"id"`
	Session   string       `json:"session"`
	Tier      Tier         `json:"tier" enum:"watch,ask,work"`
	Expires   time.Time    `json:"expires_at"`
	FromNow   bool         `json:"from_now"`
	Details   bool         `json:"details"`
	Turns     int          `json:"turns"`
	TurnsUsed int          `json:"turns_used"`
	Watching  int          `json:"watching" doc:"Open guest pages."`
	Guests    []ShareGuest `json:"guests"`
	URL       string       `json:"url,omitempty" doc:"Given once, when the link is made. perch keeps only its hash."`
}

// ShareGuest is someone who has asked to prompt.
type ShareGuest struct {
	Code     string `json:"code" doc:"What their page shows them."`
	Name     string `json:"name" doc:"As they typed it. It proves nothing."`
	Approved bool   `json:"approved"`
}

// ShareOffer is a session's link, and what stands in the way of a new one.
type ShareOffer struct {
	Share       *Share          `json:"share,omitempty"`
	Problem     *agents.Problem `json:"problem,omitempty" doc:"Why no link can work now."`
	NoPrompting *agents.Problem `json:"no_prompting,omitempty" doc:"Why ask and work are not offered."`
	NoEditing   *agents.Problem `json:"no_editing,omitempty" doc:"Why work would be refused now, unless in a worktree."`
}

// GuestFrame is all that a guest's socket carries.
type GuestFrame struct {
	Reset  bool           `json:"reset,omitempty" doc:"The events are the last turns."`
	Events []agents.Event `json:"events,omitempty"`
	Deltas []GuestDelta   `json:"deltas,omitempty"`
	State  *GuestState    `json:"state,omitempty"`
	Ended  bool           `json:"ended,omitempty" doc:"The link was revoked or has expired."`
}

// GuestDelta is a piece of an open message. Offset 0 starts it afresh.
type GuestDelta struct {
	Item   string `json:"item"`
	Offset int    `json:"offset"`
	Text   string `json:"text"`
}

// GuestState is what a guest knows of the session and of their own access.
type GuestState struct {
	Title     string        `json:"title,omitempty"`
	Tier      Tier          `json:"tier" enum:"watch,ask,work"`
	Expires   time.Time     `json:"expires_at"`
	Status    agents.Status `json:"status" enum:"idle,working,asking,waiting"`
	Running   int64         `json:"running,omitempty" doc:"The number of the running turn."`
	Queued    int           `json:"queued" doc:"Guests' prompts that have not started."`
	TurnsLeft int           `json:"turns_left"`
	You       *ShareGuest   `json:"you,omitempty"`
}

// GuestPrompt is a guest's message. Its images are as their uploads named them.
type GuestPrompt struct {
	Key    string   `json:"key" doc:"Sending the same key again changes nothing."`
	Text   string   `json:"text"`
	Images []string `json:"images,omitempty"`
}
