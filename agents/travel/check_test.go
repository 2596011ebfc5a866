package travel

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"perch/agents"
	"perch/agents/bundle"
)

func withLog(t *testing.T, log string) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, bundle.Log), []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

const started = `{"at":"2026-01-01T00:00:00Z","kind":"turn_started","data":{}}` + "\n"

var unfit = []string{
	`{"kind":"turn_ended","data":{}}`,
	`{"kind":"spec_changed","data":{"spec":{"mode":"yolo"}}}`,
	`{"at":"9999-12-31T23:59:59-23:00","kind":"message","data":{}}`,
	started + `{"kind":"turn_ended","data":{"cost_usd":1e308}}`,
	`{"kind":"message","data":null}`,
}

func TestALogThatCouldNotBeStoredIsRefused(t *testing.T) {
	for _, log := range unfit {
		if _, err := checkLog(withLog(t, log), ""); !agents.HasCode(err, bundle.CodeBad) {
			t.Errorf("%s: %v", log, err)
		}
	}
}

// FuzzLog holds that a log which passes the check leaves a session that can be stored and read back.
func FuzzLog(f *testing.F) {
	for _, log := range unfit {
		f.Add(log)
	}
	f.Add(started + `{"kind":"ask_opened","data":{"ask":{"id":"a"}}}` + "\n" +
		`{"kind":"tool_called","data":{}}` + "\n" +
		`{"kind":"turn_ended","data":{"outcome":"completed","cost_usd":1,"usage":[{"input":1}]}}`)
	f.Fuzz(func(t *testing.T, log string) {
		dir := withLog(t, log)
		if _, err := checkLog(dir, ""); err != nil {
			return
		}
		var state agents.Session
		err := eachLine(dir, func(_ int, line Line, payload agents.Payload) error {
			state = state.After(line.At.UTC(), payload)
			return nil
		})
		data, unencoded := json.Marshal(state)
		if err != nil || unencoded != nil || json.Unmarshal(data, &state) != nil {
			t.Errorf("%v, %v: %s", err, unencoded, data)
		}
	})
}
