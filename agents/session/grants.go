package session

import (
	"slices"

	"perch/agents"
)

// noteGrant records an allow that the agent itself remembers. Calls that it covers never reach perch again, and only
// the end of the process takes it back.
func (o *owner) noteGrant(ask agents.Ask, answer agents.Answer) {
	once := slices.ContainsFunc(ask.Options, func(option agents.AskOption) bool {
		return option.Allows && !option.Lasts && (answer.Option == "" || answer.Option == option.ID)
	})
	if record := o.private.Run; answer.Allow && len(ask.Options) > 0 && !once && !record.Granted {
		record.Granted = true
		o.notice(agents.LevelInfo,
			agents.Problemf("agent_remembers",
				"The agent now allows such calls by itself, apart from the allowlist, until it is parked.").
				WithRemedy("To take it back, change the mode: it then asks again from the next turn."))
	}
}
