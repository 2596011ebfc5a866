package upgradetest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest/fake"
	"perch/node/nodetest/perchtest"
	"perch/push/pushtest"
)

const (
	botToken   = "424242:made-up_made-up_made-up_made-up_123"
	voiceKey   = "sk-voice-marzipan-0002"
	accountKey = "sk-account-marzipan-0003"
	agentKey   = "sk-agent-marzipan-0004"
	earlyKey   = "sk-withdrawn-early-0005"
	lateKey    = "sk-withdrawn-late-0006"
	newerKey   = "sk-newer-marzipan-0007"
	queryKey   = "sk-query-marzipan-0008"
)

// startServices stands in for Telegram, a transcription server and providers. The last two say what they were sent.
func startServices(t *testing.T) string {
	services := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); {
		case strings.HasSuffix(r.URL.Path, "/getMe"):
			fmt.Fprint(w, `{"ok": true, "result": {"id": 424242, "is_bot": true, "username": "test_bot"}}`)
		case strings.HasSuffix(r.URL.Path, "/transcriptions"):
			fmt.Fprintf(w, `{"text": %q}`, key+" "+r.URL.RawQuery)
		case strings.HasSuffix(r.URL.Path, "/messages"):
			http.Error(w, fmt.Sprintf(`{"error": %q}`, strings.ToUpper(key)), http.StatusBadRequest)
		default:
			http.Error(w, `{"ok": false, "error_code": 502}`, http.StatusBadGateway)
		}
	}))
	t.Cleanup(services.Close)
	return services.URL
}

// tried is what testing a provider says, in lower case. It has the key that was sent, if any was.
func tried(server *perchtest.Server, provider string) string {
	out, _ := server.Run("provider", "test", provider)
	return strings.ToLower(out)
}

func transcribed(t *testing.T, server *perchtest.Server) string {
	recording, err := os.ReadFile("../../../node/voice/testdata/silk.ogg")
	must(t, err)
	client := server.With("Content-Type", "application/octet-stream")
	return client.Do("POST", "/api/v1/voice/transcriptions", recording).Body
}

// giveSecrets gives a server one of every kind, and returns them as they are stored.
func giveSecrets(t *testing.T, server *perchtest.Server, services string) []string {
	for name, key := range map[string]string{"kept": providerKey, "early": earlyKey, "late": lateKey, "local": ""} {
		feed(t, server, key, "provider", "add", name, "--preset", "kimi", "--base-url", services)
	}
	server.Call("POST", "/api/v1/accounts", object{"name": "metered", "env": object{"ANTHROPIC_API_KEY": accountKey}},
		nil)
	server.Call("POST", "/api/v1/custom-agents", object{"title": "Mine", "command": "env KEY=" + agentKey + " mine"},
		nil)
	server.Call("PUT", "/api/v1/voice",
		object{"engine": "server", "url": services + "/v1?k=" + queryKey, "key": voiceKey}, nil)
	server.Call("PUT", "/api/v1/telegram/token", object{"token": botToken}, nil)
	server.Call("PUT", "/api/v1/lan", object{"pin": "830491726"}, nil)
	device := (&pushtest.Service{}).NewDevice("https://127.0.0.1:1", "https://perch.example.com")
	server.Call("PUT", "/api/v1/push/devices/phone-0123456789", device.Subscription, nil)
	return []string{
		providerKey, lateKey, accountKey, agentKey, voiceKey, queryKey, botToken,
		device.VAPID.Private, device.Keys.Auth,
	}
}

func wantOnlyInSecrets(t *testing.T, server *perchtest.Server, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		var files []string
		perchtest.Await(t, "the file of secrets to be replaced", func() bool {
			files = holders(t, server.Data, secret)
			return !slices.Contains(files, "secrets.json.partial")
		})
		if !slices.Equal(files, []string{"secrets.json"}) {
			t.Errorf("%s is in %v", secret, files)
		}
	}
}

func wantNowhere(t *testing.T, root string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if files := holders(t, root, secret); len(files) > 0 {
			t.Errorf("%s is in %v", secret, files)
		}
	}
}

func TestSecretsLeaveTheDatabaseAndStayPut(t *testing.T) {
	t.Parallel()
	services := startServices(t)
	options := perchtest.Options{Env: fake.New(t).Env(), Args: []string{"--telegram-api", services}}
	server := startOld(t, options)
	oldBackup, newBackup := filepath.Join(t.TempDir(), "old.db"), filepath.Join(t.TempDir(), "new.db")
	secrets := giveSecrets(t, server, services)
	chat := server.NewSession(nil)
	chat.Run("A hook printed " + providerKey + " here.")
	run(t, server, "backup", oldBackup)
	pinHash := regexp.MustCompile(`"salt":"[^"]+","key":"([^"]+)"`).FindStringSubmatch(content(oldBackup))
	secrets = append(secrets, pinHash[1])
	run(t, server, "provider", "remove", "early")
	run(t, server, "stop", "--all")
	must(t, os.MkdirAll(filepath.Join(server.Data, "backups"), 0o700))
	run(t, server, "backup", filepath.Join(server.Data, "backups", "replaced-20260101-000000.000.db"))

	t.Log("the upgrade, after a kill that leaves the write-ahead log")
	server.Stop(syscall.SIGKILL)
	server.Binary = ""
	run(t, server, "backup", newBackup)
	wantNowhere(t, newBackup, secrets...)
	server.Start()
	perchtest.Await(t, "the index that replaces the old one", func() bool {
		return strings.Contains(server.Do("GET", "/api/v1/search?q=printed", nil).Body, chat.ID)
	})
	wantOnlyInSecrets(t, server, secrets...)
	wantNowhere(t, server.Data, earlyKey)
	if info, err := os.Stat(filepath.Join(server.Data, "secrets.json")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file of secrets: %v, %v", info, err)
	}
	wants(t, tried(server, "kept")+transcribed(t, server), providerKey, voiceKey+" k="+queryKey)
	wants(t, tried(server, "local"), "did not answer")
	wants(t, server.Do("GET", "/api/v1/telegram", nil).Body, `"token":"saved"`)
	wants(t, server.Do("GET", "/api/v1/lan", nil).Body, `"on":true`)
	wants(t, server.Do("GET", "/api/v1/custom-agents", nil).Body, agentKey)
	wants(t, server.Do("GET", "/api/v1/push", nil).Body, "phone-0123456789")
	wants(t, server.Do("GET", chat.Path+"/events", nil).Body,
		"A hook printed "+strings.Repeat("*", len(providerKey))+" here.")
	run(t, server, "backup", newBackup)
	wantNowhere(t, newBackup, secrets...)

	t.Log("no restore brings back what was withdrawn, or replaces what is newer")
	feed(t, server, newerKey, "provider", "set", "kept", "--key")
	for _, command := range []string{
		"provider remove late", "provider remove local", "account remove metered", "telegram disconnect", "voice key",
	} {
		run(t, server, strings.Fields(command)...)
	}
	withdrawn := []string{providerKey, earlyKey, lateKey, accountKey, botToken, voiceKey}
	wantNowhere(t, server.Data, withdrawn...)
	for _, backup := range []string{newBackup, oldBackup} {
		run(t, server, "restore", backup)
		wantNowhere(t, server.Data, withdrawn...)
		wants(t, tried(server, "kept"), newerKey)
		wants(t, tried(server, "late")+tried(server, "local"), `"late" lacks its key`, `"local" lacks its key`)
		wants(t, server.Do("GET", "/api/v1/telegram", nil).Body, `"token":"none"`, agents.CodeSecretMissing)
	}
	wants(t, tried(server, "early"), "lacks its key")

	t.Log("on another machine, an old backup brings its keys")
	other := perchtest.Start(t, options)
	run(t, other, "restore", oldBackup)
	wantOnlyInSecrets(t, other, providerKey, earlyKey, accountKey, voiceKey, botToken)
	wantNowhere(t, other.Data, pinHash[1])
	wants(t, tried(other, "early")+transcribed(t, other), earlyKey, voiceKey)
	wants(t, other.Do("GET", "/api/v1/telegram", nil).Body, `"token":"saved"`)

	t.Log("and a new one says what it lacks, until each is given again")
	other = perchtest.Start(t, options)
	run(t, other, "restore", newBackup)
	wants(t, run(t, other, "provider", "list"), "missing", "perch provider set kept --key")
	wants(t, run(t, other, "account", "list"), "key missing", "--env ANTHROPIC_API_KEY")
	wants(t, transcribed(t, other), agents.CodeSecretMissing)
	s := other.NewSession(object{"account": "metered"})
	s.Send("Hello.")
	if state := s.AwaitRest(); len(state.Pauses) == 0 || state.Pauses[0].Code != agents.CodeSecretMissing {
		t.Errorf("an account ran without its variables: %+v", state)
	}
	feed(t, other, newerKey, "provider", "set", "kept", "--key")
	feed(t, other, voiceKey, "voice", "key")
	feed(t, other, botToken, "telegram", "connect")
	run(t, other, "account", "set", "metered", "--env", "ANTHROPIC_API_KEY="+accountKey)
	s.Call("POST", s.Path+"/resume", object{"action": "queue"}, nil)
	s.Await("the kept prompt to run", func(state agents.Session) bool {
		return state.Turn != nil && state.Turn.Outcome == agents.OutcomeCompleted
	})
	wants(t, tried(other, "kept")+transcribed(t, other), newerKey, voiceKey)
	wantOnlyInSecrets(t, other, newerKey, voiceKey, botToken, accountKey)
}

func TestTodaysReleaseWritesNoSecretToItsDatabase(t *testing.T) {
	t.Parallel()
	services := startServices(t)
	server := perchtest.Start(t, perchtest.Options{Env: fake.New(t).Env(), Args: []string{"--telegram-api", services}})
	// A command's receipt is stored too.
	keyed := 0
	server.HTTP = &http.Client{Transport: withKey{&keyed}}
	secrets := giveSecrets(t, server, services)
	wantOnlyInSecrets(t, server, secrets...)
	server.Call("DELETE", "/api/v1/push/devices/phone-0123456789", nil, nil)
	server.Call("DELETE", "/api/v1/custom-agents/mine", nil, nil)
	server.Call("PUT", "/api/v1/voice", object{"engine": "off"}, nil)
	wantNowhere(t, server.Data, append(secrets[len(secrets)-2:], agentKey, voiceKey, queryKey)...)
}

// withKey gives each request an idempotency key of its own.
type withKey struct{ count *int }

func (k withKey) RoundTrip(r *http.Request) (*http.Response, error) {
	*k.count++
	r = r.Clone(r.Context())
	r.Header.Set("Idempotency-Key", fmt.Sprint("request-", *k.count))
	return http.DefaultTransport.RoundTrip(r)
}
