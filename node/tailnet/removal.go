package tailnet

import (
	"context"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
)

// unknownNode is control's answer to the map poll of a node that has been deleted. The hosted service and Headscale
// give it with 404, and Tailscale's test server with 400.
var unknownNode = regexp.MustCompile(`initial fetch failed 40[04]: node (key )?not found`)

// readLog takes Tailscale's log, the only place where a removal shows: the backend stays Running and polls for ever.
func (m *membership) readLog(format string, args ...any) {
	if strings.Contains(format, "Received error") && unknownNode.MatchString(fmt.Sprintf(format, args...)) {
		m.removed.Store(true)
		signal(m.wake)
	}
	if log := m.node.config.Log; log.Enabled(context.Background(), slog.LevelDebug) {
		log.Debug("tailscale: " + redact(fmt.Sprintf(format, args...), m.configuredKey))
	}
}
