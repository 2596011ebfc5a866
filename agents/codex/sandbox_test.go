package codex

import (
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
)

func TestTheSandboxIsLiftedOnlyWhereNothingCanRunUnasked(t *testing.T) {
	const feature = `{"data":[{"name":"` + terminalFeature + `"}]}`
	for name, c := range map[string]struct {
		mode                   agents.Mode
		features, requirements string
		lifted                 bool
	}{
		"ask":               {agents.ModeAsk, feature, `{}`, true},
		"plan":              {agents.ModePlan, feature, `{}`, false},
		"auto":              {agents.ModeAuto, feature, `{}`, false},
		"terminals stay on": {agents.ModeAsk, `{}`, `{}`, false},
		"an administrator":  {agents.ModeAsk, feature, `{"requirements":{"allowedSandboxModes":["read-only"]}}`, false},
	} {
		r := &agenttest.Recorder{T: t, Driver: Driver{}, Launch: agents.Launch{Spec: agents.Spec{Mode: c.mode}}}
		r.Do(func(c agents.Conversation) { c.Start(r) })
		r.Read(`{"id":1,"result":{}}`, `{"id":2,"result":{}}`, `{"id":3,"result":{}}`,
			`{"id":4,"result":`+c.features+`}`, `{"id":5,"result":`+c.requirements+`}`, `{"id":6,"result":{}}`,
			`{"id":7,"result":{}}`, `{"id":8,"result":{}}`, `{"id":9,"result":{"thread":{"id":"T"}}}`)
		r.Do(func(c agents.Conversation) { c.Prompt(agents.Input{Text: "Go."}, r) })
		if strings.Contains(r.LastFrame(), "dangerFullAccess") != c.lifted {
			t.Errorf("%s: %s", name, r.LastFrame())
		}
	}
}

func TestAMethodThatCodexLacksMeansThatItIsTooOld(t *testing.T) {
	r := &agenttest.Recorder{T: t, Driver: Driver{}}
	r.Do(func(c agents.Conversation) { c.Start(r) })
	r.Read(`{"id":1,"result":{}}`, `{"id":2,"error":{"code":-32600,"message":"Invalid request: unknown variant x"}}`)
	if r.Failure == nil || r.Failure.Code != agents.CodeTooOld {
		t.Errorf("%+v", r.Failure)
	}
}
