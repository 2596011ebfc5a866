package share

import (
	"path/filepath"
	"slices"
	"strings"
)

// pathMask takes this machine's own folders out of text. Its entries are longest first.
type pathMask []masked

type masked struct{ path, shown string }

// newPathMask makes paths relative to dir, and shortens those in the named folders.
func newPathMask(dir string, others map[string]string) (m pathMask) {
	add := func(path, suffix, shown string) {
		resolved, _ := filepath.EvalSymlinks(path)
		for _, form := range []string{path, resolved} {
			if len(form) > 1 && form[0] == '/' {
				m = append(m, masked{form + suffix, shown})
			}
		}
	}
	add(dir, "/", "")
	for path, shown := range others {
		add(path, "", shown)
	}
	add(dir, "", filepath.Base(dir))
	slices.SortStableFunc(m, func(a, b masked) int { return len(b.path) - len(a.path) })
	return m
}

func (m pathMask) whole(text string) string {
	shown, _ := m.apply(text, true)
	return shown
}

// apply masks text. Unless it is final, an end that may be the start of a path is held back for the next piece.
func (m pathMask) apply(text string, final bool) (shown, held string) {
	var out strings.Builder
scan:
	for {
		slash := strings.IndexByte(text, '/')
		if slash < 0 {
			return out.String() + text, ""
		}
		out.WriteString(text[:slash])
		text = text[slash:]
		for _, entry := range m {
			if rest, found := strings.CutPrefix(text, entry.path); found {
				out.WriteString(entry.shown)
				text = rest
				continue scan
			}
			if !final && strings.HasPrefix(entry.path, text) {
				return out.String(), text
			}
		}
		out.WriteByte('/')
		text = text[1:]
	}
}
