package run

import (
	"slices"

	"perch/agents"
)

// replay reads lines that are already in the log, for the text of messages that were open at the last commit.
type replay struct {
	out          agents.Output
	conversation *Conversation
	items        []string
}

func (r *replay) Delta(item string, thinking bool, text string) {
	if slices.Contains(r.items, item) {
		r.out.Delta(item, thinking, text)
	}
}

func (*replay) Emit(agents.Payload)                  {}
func (*replay) Write([]byte)                         {}
func (*replay) Finish(string)                        {}
func (*replay) Printed(string, string, bool)         {}
func (*replay) Ready()                               {}
func (*replay) Fail(*agents.Problem)                 {}
func (*replay) Offer(agents.Catalog)                 {}
func (*replay) ModeChanged(agents.Mode)              {}
func (*replay) ModelKept(string, string)             {}
func (*replay) MayReload() bool                      { return false }
func (*replay) Check(agents.ToolCall) agents.Verdict { return agents.Verdict{} }
