package tailnet

import (
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"tailscale.com/tailcfg"
)

// ephemeralFile holds the id of a node that joined as ephemeral. Control never tells a node that it is.
const ephemeralFile = "ephemeral"

// lasting makes an OAuth client secret join a machine that outlives a sleep, unless the secret asks otherwise.
// Tailscale's own default is ephemeral.
func lasting(key string) (_ string, ephemeral bool) {
	secret, query, _ := strings.Cut(key, "?")
	options, err := url.ParseQuery(query)
	if err != nil || !strings.HasPrefix(key, "tskey-client-") {
		return key, false
	}
	if options.Get("ephemeral") == "" {
		options.Set("ephemeral", "false")
	}
	ephemeral, _ = strconv.ParseBool(options.Get("ephemeral")) // Tailscale refuses any other word, by name.
	return secret + "?" + options.Encode(), ephemeral
}

// isEphemeral also remembers a node that this membership's key has just made so.
func (m *membership) isEphemeral(id tailcfg.StableNodeID) bool {
	path := filepath.Join(m.node.config.Dir, ephemeralFile)
	if marked, err := os.ReadFile(path); err == nil && string(marked) == string(id) {
		return true
	}
	if !m.ephemeralKey || id == m.savedID {
		return false
	}
	_ = os.WriteFile(path, []byte(id), 0o600) // Without it the warning lasts until a restart.
	return true
}
