package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// codeIdentifier never changes: macOS keeps a folder grant for as long as it and the signer stay the same.
const codeIdentifier = "local.perch"

// codesign signs a macOS binary with the keychain's identity that PERCH_CODESIGN_IDENTITY names, if it names one.
func codesign(binary string) error {
	identity := strings.TrimSpace(os.Getenv("PERCH_CODESIGN_IDENTITY"))
	if identity == "" {
		fmt.Println("Without PERCH_CODESIGN_IDENTITY, macOS asks for its folder grants again after each update.")
		return nil
	}
	for _, args := range [][]string{
		{"--force", "--sign", identity, "--identifier", codeIdentifier, binary},
		{"--verify", "--strict", binary},
	} {
		if out, err := exec.Command("codesign", args...).CombinedOutput(); err != nil {
			return fmt.Errorf("codesign: %w: %s; `security find-identity -p codesigning` lists what "+
				"PERCH_CODESIGN_IDENTITY can be", err, strings.TrimSpace(string(out)))
		}
	}
	return nil
}
