package datatest

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest/fake"
	"perch/node/nodetest/perchtest"
	"perch/push/pushtest"
)

type object = map[string]any

func TestEveryFieldOfASpecIsKeptOrResetOnPurpose(t *testing.T) {
	kept := []string{"Agent", "Account", "Dir", "Model", "Effort", "ServersOff", "Contained"}
	reset := []string{
		"ExtraDirs", "Mode", "AutoApproveWrites", "AutoApproveCommands", "Allowlist", "Rules", "Confinement",
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[agents.Spec]()) {
		if !slices.Contains(slices.Concat(kept, reset), field.Name) {
			t.Errorf("decide in store/restore_rules.go what a restore does to Spec.%s, and list it here", field.Name)
		}
	}
}

func TestARestoreGrantsNothingAndSaysWhatItReset(t *testing.T) {
	t.Parallel()
	server := perchtest.Start(t, perchtest.Options{Env: fake.New(t).Env()})
	server.Restart(syscall.SIGTERM) // From here on it asks for the same port.

	wide, planning := server.NewSession(object{"mode": "yolo"}), server.NewSession(object{"mode": "plan"})
	wide.Change(object{"auto_approve_commands": true, "auto_approve_writes": true,
		"allowlist": []object{{"prefix": "npm test"}}, "extra_dirs": []string{t.TempDir()}})
	wide.Run("ask touch x")
	configured := server.NewSession(object{"dir": t.TempDir()})
	check(t,
		os.WriteFile(filepath.Join(configured.Dir, ".mcp.json"), []byte(`{"mcpServers":{"a":{"command":"a"}}}`), 0o600))
	configured.Send("say trusted")
	configured.Answer(configured.AwaitAsk(), agents.Answer{Allow: true})
	configured.AwaitRest()

	phone := (&pushtest.Service{}).NewDevice("https://push.example.com", "https://perch.example.com")
	provider := object{"name": "granted-provider", "api": "messages", "base_url": "http://127.0.0.1:9", "key": "dummy",
		"models": []object{{"slot": "default", "name": "m"}}}
	grants := []struct {
		method, path string
		body         any
		list, shows  string
		says         string
	}{
		{"PATCH", "/settings", object{"default_mode": "yolo"}, "/settings", "yolo", "default mode"},
		{"POST", "/providers", provider, "/providers", `"has_key":true`, ""},
		{"POST", "/accounts", object{"name": "work", "bin": "GRANTED"}, "/accounts", "GRANTED", "program"},
		{"POST", "/accounts", object{"name": "granted", "dir": t.TempDir()}, "/accounts", `"granted"`, "of your own"},
		{"PATCH", "/accounts", object{"failover": true}, "/accounts", `"failover":true`, "Failover"},
		{"POST", "/custom-agents", object{
			"title": "Granted", "command": "true",
		}, "/custom-agents", "Granted", "Added agents"},
		{"POST", "/schedules", object{"prompt": "p", "cron": "@yearly", "dir": server.Home, "mode": "yolo"},
			"/schedules", "yolo", "Schedules set back to Ask mode: 1"},
		{"GET", "/schedules", nil, "/schedules", `"active"`, "Schedules paused: 1"},
		{"PUT", "/voice", object{
			"engine": "server", "url": "http://127.0.0.1:9/granted",
		}, "/voice", "granted", "Dictation"},
		{"PUT", "/push/devices/phone", phone.Subscription, "/push", `"name":"phone"`, "notifications"},
	}
	for _, g := range grants {
		server.Call(g.method, "/api/v1"+g.path, g.body, nil)
		if r := server.Do("GET", "/api/v1"+g.list, nil); !strings.Contains(r.Body, g.shows) {
			t.Fatalf("%s lacks %s: %+v", g.list, g.shows, r)
		}
	}
	run(t, server, "backup", "backup.db")
	server.Call("DELETE", "/api/v1/push/devices/phone", nil, nil)
	server.Call("DELETE", "/api/v1/providers/granted-provider", nil, nil)
	_, laterUpload := withUpload(t, server, "later")
	untouched := planning.State()

	out := run(t, server, "restore", "backup.db")
	says := []string{
		"Sessions set back to Ask mode: 1", "all commands: 1", "Allowlists emptied: 1", "added folders", "Trust",
	}
	for _, g := range grants {
		if r := server.Do("GET", "/api/v1"+g.list, nil); r.Status != 200 || strings.Contains(r.Body, g.shows) {
			t.Errorf("%s still has %s: %+v", g.list, g.shows, r)
		}
		says = append(says, g.says)
	}
	shown := strings.Join(dataStatus(server).Restored.Reset, "\n")
	for _, part := range says {
		if !strings.Contains(out, part) || !strings.Contains(shown, part) {
			t.Errorf("want %q in both:\n%s\n%s", part, out, shown)
		}
	}
	if strings.Contains(out, "Other settings") {
		t.Errorf("a setting is not declared:\n%s", out)
	}
	if r := server.Do("PUT", "/api/v1/push/devices/phone", phone.Subscription); r.Code() != "device_removed" {
		t.Errorf("a removed device enrolled again by itself: %+v", r)
	}

	state, events := wide.State(), wide.Events()
	changes := perchtest.Payloads[agents.SpecChanged](wide)
	want := agents.Spec{Agent: state.Spec.Agent, Dir: state.Spec.Dir, Mode: agents.ModeAsk}
	if !reflect.DeepEqual(state.Spec, want) || !reflect.DeepEqual(changes[len(changes)-1].Spec, want) {
		t.Errorf("the spec is %+v, and by the log %+v", state.Spec, changes[len(changes)-1].Spec)
	}
	for i, e := range events {
		if e.Seq != int64(i+1) {
			t.Fatalf("event %d has the seq %d", i+1, e.Seq)
		}
	}
	if now := planning.State(); !reflect.DeepEqual(now, untouched) {
		t.Errorf("a session with no grant went from %+v to %+v", untouched, now)
	}
	wide.Send("ask npm test")
	wide.AwaitAsk()
	configured.Send("say again")
	if ask := configured.AwaitAsk(); ask.Type != agents.AskTrust {
		t.Errorf("the folder is still trusted: %+v", ask)
	}
	if string(contentOf(t, laterUpload)) != "later" {
		t.Error("the upload of a session from after the backup has changed")
	}

	server.Call("DELETE", "/api/v1/data/restored", nil, nil)
	if report := dataStatus(server).Restored; report != nil {
		t.Errorf("after dismissing it: %+v", report)
	}
}
