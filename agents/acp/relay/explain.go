package relay

import (
	"errors"
	"slices"
	"time"

	"perch/agents/policy"
)

// FirstRule names the first of the permission rules that perch adds. OpenCode's built-in ones come before it, and the
// person's own after it.
const FirstRule = "bash*"

const storedWithin = 10 * time.Second

// Added lists the names of the permission rules that perch adds.
type Added []string

// Inquiry names a call that has an open ask.
type Inquiry struct {
	Call  string `json:"call"`
	Added Added  `json:"added"`
}

// Explanation is what an ask leaves out.
type Explanation struct {
	Rule    string `json:"rule"`    // the person's own rule that holds the call back, if one does
	Workdir string `json:"workdir"` // of a command
}

type rule struct{ Permission, Pattern, Action string }

type agentRules struct {
	Name       string
	Permission []rule
}

type openAsk struct {
	ID, SessionID, Permission string
	Patterns                  []string
	Tool                      struct{ CallID, MessageID string }
}

func (s *server) openAsks(call string) (open []openAsk, err error) {
	if err := s.call("/permission", nil, &open); err != nil {
		return nil, err
	}
	open = slices.DeleteFunc(open, func(ask openAsk) bool { return ask.Tool.CallID != call && ask.ID != call })
	if len(open) == 0 {
		return nil, errors.New("the call has no open ask")
	}
	return open, nil
}

// own returns the rules of an agent that come from the person's config.
func (added Added) own(agent agentRules) []rule {
	first := slices.IndexFunc(agent.Permission, func(r rule) bool { return r.Permission == FirstRule })
	return slices.DeleteFunc(slices.Clone(agent.Permission[first+1:]), func(r rule) bool {
		return slices.Contains(added, r.Permission)
	})
}

// hasOwnRules reports whether the person's config holds any call back.
func (s *server) hasOwnRules(added Added) (bool, error) {
	var all []agentRules
	err := s.call("/agent", nil, &all)
	return slices.ContainsFunc(all, func(agent agentRules) bool {
		return slices.ContainsFunc(added.own(agent), func(r rule) bool { return r.Action != "allow" })
	}), err
}

func (s *server) explain(inquiry Inquiry) (Explanation, error) {
	open, err := s.openAsks(inquiry.Call)
	if err != nil {
		return Explanation{}, err
	}
	caller, workdir, err := s.callOf(open[0])
	var all []agentRules
	if err := errors.Join(err, s.call("/agent", nil, &all)); err != nil {
		return Explanation{}, err
	}
	for _, agent := range all {
		for _, ask := range open {
			if r, found := holding(inquiry.Added.own(agent), ask); found && (agent.Name == caller || caller == "") {
				return Explanation{r.Permission + ": " + r.Pattern, workdir}, nil
			}
		}
	}
	return Explanation{Workdir: workdir}, nil
}

// callOf finds the agent that made an ask's call, and its folder. OpenCode may ask before it has stored the input.
func (s *server) callOf(ask openAsk) (agent, workdir string, err error) {
	if ask.Tool.MessageID == "" {
		return "", "", nil
	}
	for start := time.Now(); time.Since(start) < storedWithin; time.Sleep(10 * time.Millisecond) {
		var message struct {
			Info  struct{ Agent string }
			Parts []struct {
				CallID string
				State  struct {
					Status string
					Input  map[string]any
				}
			}
		}
		if err := s.call("/session/"+ask.SessionID+"/message/"+ask.Tool.MessageID, nil, &message); err != nil {
			return "", "", err
		}
		for _, part := range message.Parts {
			if part.CallID == ask.Tool.CallID && part.State.Status != "pending" {
				workdir, _ := part.State.Input["workdir"].(string)
				return message.Info.Agent, workdir, nil
			}
		}
	}
	return "", "", errors.New("the call was never stored")
}

// holding finds a rule that does not allow a part of an ask. For each part, the last rule that matches decides.
func holding(rules []rule, ask openAsk) (rule, bool) {
	for _, part := range ask.Patterns {
		for _, r := range slices.Backward(rules) {
			if !policy.Wildcard(r.Permission, ask.Permission) || !policy.Wildcard(r.Pattern, part) {
				continue
			}
			if r.Action != "allow" {
				return r, true
			}
			break
		}
	}
	return rule{}, false
}
