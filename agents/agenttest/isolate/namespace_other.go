//go:build !linux

package isolate

import (
	"errors"
	"os/exec"
)

func useNamespace(*exec.Cmd, string) error { return errors.New("they exist only on Linux") }

func finishNamespace() {}
