package tailnet

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"tailscale.com/ipn"
)

// TakeAuthKey returns the key in the environment, and removes every Tailscale
// credential from there so that no child inherits one.
func TakeAuthKey() string {
	key := cmp.Or(os.Getenv("TS_AUTHKEY"), os.Getenv("TS_AUTH_KEY"), os.Getenv("TS_CLIENT_SECRET"))
	for _, name := range []string{
		"TS_AUTHKEY", "TS_AUTH_KEY", "TS_CLIENT_SECRET", "TS_CLIENT_ID", "TS_ID_TOKEN", "TS_AUDIENCE",
	} {
		overwriteEnv(name)
		os.Unsetenv(name)
	}
	return unquoted(key)
}

// unquoted also takes a key as some env files pass it on, with its quotes.
func unquoted(key string) string { return strings.Trim(strings.TrimSpace(key), `"'`) }

func (c Config) authKey() (string, error) {
	if c.AuthKeyFile == "" {
		return c.AuthKey, nil
	}
	content, err := os.ReadFile(c.AuthKeyFile)
	if err != nil {
		return "", err
	}
	words := strings.Fields(strings.TrimPrefix(string(content), "\ufeff"))
	if len(words) != 1 {
		return "", fmt.Errorf("%s must hold the key and nothing else", c.AuthKeyFile)
	}
	return unquoted(words[0]), nil
}

// savedIdentity reports whether a login has ever completed, and as whom. State
// that cannot be read counts as an identity, so that starting names the fault.
func savedIdentity(dir string) (current ipn.LoginProfile, saved bool) {
	content, err := os.ReadFile(filepath.Join(dir, "tailscaled.state"))
	if os.IsNotExist(err) {
		return current, false
	}
	var state map[ipn.StateKey][]byte
	if err != nil || json.Unmarshal(content, &state) != nil {
		return current, len(content) > 0 || err != nil
	}
	var profiles map[ipn.ProfileID]ipn.LoginProfile
	_ = json.Unmarshal(state[ipn.KnownProfilesStateKey], &profiles) // Absent before the first login.
	for _, profile := range profiles {
		saved = true
		if string(profile.Key) == string(state[ipn.CurrentProfileStateKey]) {
			current = profile
		}
	}
	return current, saved
}

// Whoever opens a login page first can claim the machine, so its address is a secret too.
var secretText = regexp.MustCompile(`tskey-\S+|https?://\S+/(a|auth|register)/\S+`)

// redact makes Tailscale's words fit for a log or a status.
func redact(text, key string) string {
	if key != "" {
		text = strings.ReplaceAll(text, key, "[hidden]")
	}
	return secretText.ReplaceAllString(strings.TrimSpace(text), "[hidden]")
}
