package policy

import (
	"cmp"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/elicit"
)

// CheckAnswer returns the answer with nothing in it that does not apply to the ask.
func CheckAnswer(spec agents.Spec, ask agents.Ask, given agents.Answer) (agents.Answer, error) {
	answer := agents.Answer{Allow: given.Allow, Option: given.Option}
	if given.Option != "" {
		i := slices.IndexFunc(ask.Options, func(option agents.AskOption) bool { return option.ID == given.Option })
		if i < 0 {
			return answer, agents.Problemf(agents.CodeInvalid, "This ask has no option %q.", given.Option).
				WithRemedy("Choose one of the ask's options.")
		}
		answer.Allow = ask.Options[i].Allows
	}
	if !answer.Allow {
		answer.Reason = strings.TrimSpace(given.Reason)
		return answer, nil
	}
	switch ask.Type {
	case agents.AskTool:
		answer.Always, answer.Project = given.Always, given.Always && given.Project
		if answer.Always && len(ask.Always) == 0 {
			return answer, agents.Problemf(agents.CodeInvalid, "This call cannot be allowed for good.").
				WithRemedy("Allow it once.")
		}
	case agents.AskQuestion, agents.AskServer:
		if len(given.Answers) != len(ask.Questions) {
			return answer, agents.Problemf(agents.CodeInvalid, "The ask has %d questions, but %d were answered.",
				len(ask.Questions), len(given.Answers)).WithRemedy("Send one list of answers for each question.")
		}
		for i, chosen := range given.Answers {
			chosen = slices.DeleteFunc(slices.Clone(chosen), func(text string) bool {
				return strings.TrimSpace(text) == ""
			})
			if len(chosen) > 1 && !ask.Questions[i].Multiple {
				return answer, agents.Problemf(agents.CodeInvalid, "Question %d takes a single answer.", i+1).
					WithRemedy("Choose one.")
			}
			answer.Answers = append(answer.Answers, append([]string{}, chosen...))
		}
		if _, err := elicit.Content(ask.Questions, answer.Answers); err != nil {
			return answer, err
		}
	case agents.AskPlan:
		answer.Mode = given.Mode
		if spec.IsContained() {
			answer.Mode = agents.ModeContained
		} else if answer.Mode == agents.ModeContained {
			return answer, agents.Problemf(agents.CodeBusy, "An agent cannot be contained in the middle of a turn.").
				WithRemedy("Stop the turn, choose Contained, and tell it to go ahead.")
		} else if answer.Mode == "" {
			answer.Mode = agents.ModeAsk
		}
		if answer.Mode == agents.ModeYolo && spec.Confinement != nil {
			return answer, YoloExcluded()
		}
	}
	return answer, nil
}

// AfterAnswer is the spec that a checked answer leaves, and what it allows beyond this session.
func AfterAnswer(spec agents.Spec, ask agents.Ask, answer agents.Answer) (_ agents.Spec, shared []agents.Allowance) {
	spec.Mode = cmp.Or(answer.Mode, spec.Mode)
	if answer.Project {
		return spec, ask.Always
	} else if answer.Always {
		spec.Allowlist = Add(spec.Allowlist, ask.Always)
	}
	return spec, nil
}

// JudgeAsk decides a tool ask, given the verdict on its call, and adds to one that a person must see why it asks and
// what Always allow would add.
func JudgeAsk(scope Scope, ask *agents.Ask, verdict agents.Verdict) agents.Verdict {
	switch {
	case verdict.Effect == agents.EffectDeny:
	case ask.Personal:
		return agents.Verdict{Effect: agents.EffectAsk}
	case verdict.Effect != agents.EffectAllow:
		ask.Reason = cmp.Or(ask.Reason, verdict.Reason)
		if verdict.Effect == "" && !ask.Cautious {
			ask.Always = Offer(scope, *ask.Call)
		}
	}
	return verdict
}

// Remembered reports whether an allow is one that the agent itself keeps. Calls that it covers never reach perch again,
// and only the end of the process takes it back.
func Remembered(ask agents.Ask, answer agents.Answer) bool {
	once := slices.ContainsFunc(ask.Options, func(option agents.AskOption) bool {
		return option.Allows && !option.Lasts && (answer.Option == "" || answer.Option == option.ID)
	})
	return answer.Allow && len(ask.Options) > 0 && !once
}

// YoloExcluded refuses Yolo together with a confinement.
func YoloExcluded() error {
	return agents.Problemf(agents.CodeBusy, "A session cannot be in Yolo mode while it is open to others.").
		WithRemedy("Choose another mode, or close the session to others first.")
}
