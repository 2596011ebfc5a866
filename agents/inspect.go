package agents

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Inspector is a Driver that can tell what is wrong with its installation, beyond Info.MinVersion and Info.LoginCheck.
type Inspector interface {
	// Inspect names what a session would silently lack or fail on, such as config that does not parse.
	Inspect(Probe) []*Problem
}

// Probe is an installed agent, under its default account.
type Probe struct {
	Version string // the first line of --version
	Environ []string
	// Run runs its program outside any project, and returns its stdout. An *exec.ExitError has its stderr.
	Run func(args ...string) ([]byte, error)
}

var versionNumber = regexp.MustCompile(`\d+(\.\d+)+`)

// Older reports whether the first version number in a text is below another. One that cannot be read is not.
func Older(version, than string) bool {
	have := versionParts(version)
	return have != nil && slices.Compare(have, versionParts(than)) < 0
}

func versionParts(text string) (parts []int) {
	for part := range strings.FieldsFuncSeq(versionNumber.FindString(text), func(r rune) bool { return r == '.' }) {
		n, _ := strconv.Atoi(part)
		parts = append(parts, n)
	}
	return parts
}
