package trust

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"perch/agents/folder"
)

const maxShown = 256 << 10

var (
	// secretValue is a single word given to a name that suggests a secret. With no space in it, and no slash or dot
	// near its start, it is no command line.
	secretValue = regexp.MustCompile(`(?i)((?:key|token|secret|password|passwd|authorization|credential|_pat)s?` +
		`\\?["']?\s*[:=,]\s*\\?["']?(?:Bearer |Basic )?)([\w+=-]{8}[\w+=/.-]*)`)
	urlPassword = regexp.MustCompile(`(://[\w.%-]+:)([\w%+=.!-]+)(@)`)
)

// shown is the content as a card may show it and the database may keep it. A link to a file outside home, or to one
// of another type, is only described, since a checkout can link to any file of the person's.
func (c content) shown(path, home string) string {
	if _, inside := folder.Relative(c.target, home); !inside || filepath.Ext(c.target) != filepath.Ext(path) {
		return fmt.Sprintf("(a link to %s, with content %s)\n", c.target, shortHash(c.data))
	}
	if len(c.data) > maxShown || !utf8.Valid(c.data) || bytes.IndexByte(c.data, 0) >= 0 {
		return fmt.Sprintf("(%d bytes that cannot be shown, with content %s)\n", len(c.data), shortHash(c.data))
	}
	text := string(c.data)
	if strings.HasPrefix(filepath.Base(c.target), ".env") {
		text = hide(dotenvValue, text)
	}
	return hide(urlPassword, hide(secretValue, text))
}

// dotenvValue is a value that could be a secret and could not be a command, a path or an address.
var dotenvValue = regexp.MustCompile(`(?m)(=["']?)([\w+=-]{12}[\w+=/.-]*)(["']?\r?$)`)

// hide replaces the second group of each match.
func hide(pattern *regexp.Regexp, text string) string {
	return pattern.ReplaceAllStringFunc(text, func(match string) string {
		groups := pattern.FindStringSubmatch(match)
		return groups[1] + "‹hidden " + shortHash([]byte(groups[2])) + "›" + strings.Join(groups[3:], "")
	})
}
