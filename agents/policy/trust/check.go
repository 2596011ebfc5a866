package trust

import (
	"encoding/json"
	"fmt"
	"os"
)

// CheckWord makes perch's binary run Check, as agents.Launch.CheckScripts does.
const CheckWord = "check-scripts"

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
