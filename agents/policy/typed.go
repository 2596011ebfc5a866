package policy

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var destructiveFlag = regexp.MustCompile(
	`^--?(force.*|delete.*|hard|prune.*|purge|mirror|remove.*|discard.*|amend|no-verify|exec.*|ok(dir)?|toolexec)(=|$)`)

// destructiveForms match the words by which a program destroys more than its plain form does.
var destructiveForms = map[string]*regexp.Regexp{
	"rm":         regexp.MustCompile(`^-\w*[rRf]|^--r`),
	"git push":   regexp.MustCompile(`^-\w*[fd]|^[+:]|^--(de|fo|mi|pru|rec|e)`),
	"git branch": regexp.MustCompile(`^-\w*[dDfMC]|^--(d|fo)`),
	"git tag":    regexp.MustCompile(`^-\w*[df]|^--(d|fo)`),
	"git reset":  regexp.MustCompile(`^--(h|me|k)`),
	"git stash":  regexp.MustCompile(`^(drop|clear)$`),
	"git switch": regexp.MustCompile(`^-\w*[fC]|^--(di|f)`),
	"git rebase": regexp.MustCompile(`^-\w*x|^--ex`),
	// Anything but a branch may be a path, whose changes it throws away.
	"git checkout": regexp.MustCompile(`^-([^bq]|..)|[*?\[:]`),
}

// typedTakes reports whether a prefix that a person wrote covers a longer command. What is added must name only
// ordinary files, and must not be a form that is known to destroy.
func typedTakes(prefix, c command, at place) bool {
	added, ok := at.expand(c[len(prefix):])
	if !ok {
		return false
	}
	name := filepath.Base(c[0].text)
	if name == "git" {
		name += " " + c[1].text
		if len(prefix) == 1 && !slices.Contains(plainGit, c[1].text) {
			return false
		}
	}
	if j, known := jobOf(c); known && c[0].text == "git" {
		return j.takes(c, at)
	}
	return !slices.ContainsFunc(added, func(arg string) bool {
		if _, err := os.Lstat(from(at.dir, arg)); err == nil && name == "git checkout" {
			return true
		}
		form := destructiveForms[name]
		return destructiveFlag.MatchString(arg) || form != nil && form.MatchString(arg)
	}) && at.ordinary(added)
}

// plainGit is what the bare prefix git covers. The rest discards work, changes config or runs other programs.
var plainGit = strings.Fields(`status diff log show blame ls-files rev-parse describe shortlog add commit mv
	checkout switch branch tag stash merge cherry-pick revert fetch pull push`)
