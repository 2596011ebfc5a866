package box

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// rule says what may be done at and below a path. The last that matches decides.
type rule struct {
	path        string
	read, write bool
}

func (l layout) rules() (rules []rule) {
	var elsewhere []rule
	for i, m := range l.mounts {
		switch source := l.source(i); {
		case m.Link:
		case source == m.To:
			rules = append(rules, rule{m.To, true, m.Write})
		default:
			rules = append(rules, rule{path: m.To})
			elsewhere = append(elsewhere, rule{source, true, m.Write || m.From == ""})
		}
	}
	rules = append(append(rules, elsewhere...), rule{l.ownDir("tmp"), true, true}, rule{l.ownDir("bin"), true, false})
	l.eachLink(func(dir, name, _ string) { rules = append(rules, rule{dir + "/" + name, true, false}) })
	return rules
}

// baseProfile has what any program needs. The keychain, the clipboard, the name service, Apple events and launchd are
// left out: each would be a way out.
const baseProfile = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem pseudo-tty)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.trustd.agent")
  (global-name "com.apple.system.notification_center") (global-name "com.apple.bsd.dirhelper"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx")
  (subpath "/dev/fd"))
(allow network-bind network-inbound (local ip "localhost:*"))
`

// profile is the arguments of sandbox-exec for some rules, and the loopback ports that may be reached. Paths are
// parameters, so that no name can add a rule.
func profile(rules []rule, ports []int) (args []string) {
	var text strings.Builder
	text.WriteString(baseProfile)
	fixed := map[string]bool{}
	verb := map[bool]string{true: "allow", false: "deny"}
	for i, r := range rules {
		args = append(args, "-D", fmt.Sprintf("P%d=%s", i, r.path))
		fmt.Fprintf(&text, "(%s file-read-data file-read-xattr (subpath (param \"P%d\")))\n", verb[r.read], i)
		fmt.Fprintf(&text, "(%s file-write* file-link (subpath (param \"P%d\")))\n", verb[r.write], i)
		for path := r.path; path != filepath.Dir(path); path = filepath.Dir(path) {
			fixed[path] = true
		}
	}
	// A path would slip its rules if it, or a folder above it, could be renamed.
	for i, path := range slices.Sorted(maps.Keys(fixed)) {
		args = append(args, "-D", fmt.Sprintf("F%d=%s", i, path))
		fmt.Fprintf(&text, "(deny file-write-unlink (literal (param \"F%d\")))\n", i)
	}
	for _, port := range ports {
		fmt.Fprintf(&text, "(allow network-outbound (remote ip \"localhost:%d\"))\n", port)
	}
	return append(args, "-p", text.String())
}
