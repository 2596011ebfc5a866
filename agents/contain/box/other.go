//go:build !linux

package box

import (
	"errors"
	"fmt"
	"os"
)

var errLinuxOnly = errors.New("perch: Contained mode needs Linux")

// Main refuses.
func Main([]string) int {
	fmt.Fprintln(os.Stderr, errLinuxOnly)
	return 126
}

// Init refuses.
func Init(args []string) int { return Main(args) }
