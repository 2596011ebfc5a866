package trust

import (
	"encoding/json"
	"fmt"
	"os"

	"mvdan.cc/sh/v3/syntax"
)

// CheckWord makes perch's binary run Check, as agents.Launch.CheckScripts does.
const CheckWord = "check-scripts"

// CheckCommand is the shell command with which perch's binary checks a file.
func CheckCommand(binary, file string) string {
	quote := func(path string) string {
		quoted, err := syntax.Quote(path, syntax.LangPOSIX)
		if err != nil {
			return "false" // A path with control characters fails every check.
		}
		return quoted
	}
	return quote(binary) + " " + CheckWord + " " + quote(file)
}

// Check fails if the scripts of the Pin in a file have changed.
func Check(file string) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var pin Pin
	if err := json.Unmarshal(data, &pin); err != nil {
		return err
	}
	if changed := pin.Changed(); changed != "" {
		return fmt.Errorf("%s has changed, so no hook runs until the person has confirmed that", changed)
	}
	return nil
}
