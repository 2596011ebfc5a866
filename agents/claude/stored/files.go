// Package stored knows the files in which Claude Code keeps a conversation, and counts the tokens in them.
package stored

import (
	"bufio"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"perch/agents/archive"
)

// Records is the part of the driver that usage and bundles call.
type Records struct{}

var _ archive.Filed = Records{}

var (
	slug     = regexp.MustCompile(`"slug":"([\w-]+)"`)
	planFile = regexp.MustCompile(`^plans/[\w-]+\.md$`)
)

// Files takes the latest copy, since a conversation that has changed folders leaves one in each.
func (Records) Files(home fs.FS, conversation string) (names []string) {
	var latest time.Time
	copies, _ := fs.Glob(home, "projects/*/"+conversation+".jsonl")
	for _, name := range copies {
		if info, err := fs.Stat(home, name); err == nil && info.Mode().IsRegular() && info.ModTime().After(latest) {
			names, latest = []string{name}, info.ModTime()
		}
	}
	if names == nil {
		return nil
	}
	// Most conversations have no such folder.
	_ = fs.WalkDir(home, strings.TrimSuffix(names[0], ".jsonl"), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			names = append(names, name)
		}
		return err
	})
	if plan := planOf(home, names[0]); plan != "" {
		names = append(names, plan)
	}
	return names
}

// planOf names the conversation's draft of a plan, which need not exist.
func planOf(home fs.FS, transcript string) string {
	if plans, _ := fs.Glob(home, "plans/*.md"); plans == nil {
		return ""
	}
	file, err := home.Open(transcript)
	if err != nil {
		return ""
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	for lines.Buffer(nil, 64<<20); lines.Scan(); {
		if found := slug.FindSubmatch(lines.Bytes()); found != nil {
			return "plans/" + string(found[1]) + ".md"
		}
	}
	return ""
}

func (Records) Placed(name, conversation, dir string) string {
	if planFile.MatchString(name) {
		return name
	}
	parts := strings.SplitN(name, "/", 3)
	if len(parts) < 3 || parts[0] != "projects" ||
		parts[2] != conversation+".jsonl" && !strings.HasPrefix(parts[2], conversation+"/") {
		return ""
	}
	// Claude Code also finds the only copy under another name, as this is for a long path.
	return "projects/" + strings.TrimSuffix(ProjectPattern(dir), "*") + "/" + parts[2]
}

// ProjectPattern matches the name under which a folder's transcripts are kept. A long one ends in a hash.
func ProjectPattern(dir string) string {
	const longest = 200
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	var name []byte
	for _, unit := range utf16.Encode([]rune(dir)) {
		if r := rune(unit); r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			unit = '-'
		}
		name = append(name, byte(unit))
	}
	if len(name) > longest {
		return string(name[:longest]) + "*"
	}
	return string(name)
}
