package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// staticTags keep a static binary away from what glibc loads at run time.
const staticTags = "netgo,osusergo,sqlite_omit_load_extension"

// target is a platform, and the C compiler for it if that is not the usual one.
type target struct{ os, arch, cc string }

func newTarget(goos, arch string) (target, error) {
	t := target{os: goos}
	var cross string
	switch strings.ToLower(arch) {
	case "amd64", "x86_64":
		t.arch, cross = "amd64", "x86_64-linux-gnu-gcc"
	case "arm64", "aarch64":
		t.arch, cross = "arm64", "aarch64-linux-gnu-gcc"
	default:
		return t, fmt.Errorf("ARCH %q must be amd64 or arm64", arch)
	}
	if goos != "linux" && (goos != "darwin" || runtime.GOOS != "darwin") {
		return t, fmt.Errorf("TARGET_OS %q must be linux, or darwin on a Mac", goos)
	} else if goos == "darwin" || runtime.GOOS == goos && runtime.GOARCH == t.arch {
		return t, nil
	}
	variable := "CC_" + strings.ToUpper(t.arch)
	t.cc = cmp.Or(strings.TrimSpace(os.Getenv(variable)), cross)
	if _, err := exec.LookPath(strings.Fields(t.cc)[0]); err != nil {
		return t,
			fmt.Errorf("linux/%s needs the C compiler %s; install it, name another in %s, or leave it out with ARCH=%s",
				t.arch, t.cc, variable, runtime.GOARCH)
	}
	return t, nil
}

// stamps are the linker's flags that tell a binary what it is and whom it trusts.
func (r release) stamps() string {
	return fmt.Sprintf("-s -w -X main.version=%s -X main.releaseChannel=%s -X main.releaseURL=%s -X main.releaseKey=%s",
		r.Version, r.Channel, r.URL, r.Key)
}

func (r release) build(t target, notices []byte) error {
	scratch, err := os.MkdirTemp("", "perch-release-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	binary, ldflags, tags := filepath.Join(scratch, "perch"), r.stamps(), ""
	if t.os == "linux" {
		ldflags, tags = ldflags+" -linkmode=external -extldflags=-static", staticTags
	}
	cmd := exec.Command("go", "build", "-trimpath", "-tags="+tags, "-ldflags="+ldflags, "-o", binary, "./cmd/perch")
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.checkout, os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), "CGO_ENABLED=1", "GOOS="+t.os, "GOARCH="+t.arch)
	if t.cc != "" {
		cmd.Env = append(cmd.Env, "CC="+t.cc)
	}
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("go build for %s/%s: %w", t.os, t.arch, err)
	}
	if t.os == "darwin" {
		if err := codesign(binary); err != nil {
			return err
		}
	}
	return r.pack(t, binary, notices)
}
