// Command release writes a release: archives, install.sh, checksums, a signature and third-party notices. `make
// release` runs it at the top of the checkout, and docs/contributing/releases.md lists the variables that it reads.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"aead.dev/minisign"
	"golang.org/x/mod/semver"

	"perch/node/update"
)

// release is one version on its way into a folder.
type release struct {
	update.Build
	checkout, dir string
	secret        *minisign.PrivateKey
}

func main() {
	r := release{checkout: "."}
	flag.StringVar(&r.dir, "out", "dist", "the folder to write")
	flag.StringVar(&r.Version, "version", "", "the version; by default from git")
	flag.StringVar(&r.Channel, "channel", "stable", "the channel")
	goos := flag.String("os", runtime.GOOS, "linux or darwin")
	arches := flag.String("arch", "amd64 arm64", "the architectures, or none to seal what -with has")
	with := flag.String("with", "", "a folder of archives that were built elsewhere")
	flag.Parse()
	if err := r.run(cmp.Or(*goos, runtime.GOOS), strings.Fields(strings.ReplaceAll(*arches, ",", " ")),
		*with); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func (r release) run(goos string, arches []string, with string) error {
	if err := r.configure(); err != nil {
		return err
	}
	if len(arches) == 1 && arches[0] == "none" {
		arches = nil
	}
	var targets []target
	for _, arch := range arches {
		t, err := newTarget(goos, arch)
		if err != nil {
			return err
		}
		targets = append(targets, t)
	}
	if err := r.clear(); err != nil {
		return err
	}
	notices, err := r.notices()
	if err != nil {
		return err
	}
	for _, t := range targets {
		fmt.Printf("Building perch %s for %s/%s.\n", r.Version, t.os, t.arch)
		if err := r.build(t, notices); err != nil {
			return err
		}
	}
	if with != "" {
		if err := os.CopyFS(r.dir, os.DirFS(with)); err != nil {
			return fmt.Errorf("WITH: %w", err)
		}
	}
	if len(r.archives()) == 0 {
		return errors.New("there is no archive to release; name an ARCH, or a folder of archives in WITH")
	}
	if err := r.seal(notices); err != nil {
		return err
	}
	if r.secret == nil {
		fmt.Println(
			"The release is not signed, so `perch update` will not take it. PERCH_SIGNING_KEY names a minisign key.")
	}
	if r.URL == "" {
		fmt.Printf("It has no address, which PERCH_RELEASE_URL gives. `sh %s` installs it from here.\n",
			filepath.Join(r.dir, "install.sh"))
	}
	return nil
}

func (r *release) configure() error {
	r.Version = "v" + strings.TrimPrefix(cmp.Or(strings.TrimSpace(r.Version), gitVersion()), "v")
	r.URL = strings.TrimRight(strings.TrimSpace(os.Getenv("PERCH_RELEASE_URL")), "/")
	r.URL = strings.NewReplacer(" ", "%20", "'", "%27", `"`, "%22").Replace(r.URL)
	if !semver.IsValid(r.Version) {
		return fmt.Errorf("VERSION %q must look like v1.2.3", r.Version)
	} else if !regexp.MustCompile(`^[a-z]{1,24}$`).MatchString(r.Channel) {
		return fmt.Errorf("CHANNEL %q must be one word in lower case, such as nightly", r.Channel)
	} else if err := update.CheckURL(r.URL); r.URL != "" && err != nil {
		return fmt.Errorf("PERCH_RELEASE_URL: %w", err)
	}
	return r.loadKeys()
}

// gitVersion is the commit's tag, or else a version that grows with time and stays below every tag.
func gitVersion() string {
	tag, _ := exec.Command("git", "describe", "--tags", "--exact-match", "--match", "v[0-9]*").Output()
	return cmp.Or(strings.TrimSpace(string(tag)), "v0.0.0-"+time.Now().UTC().Format("20060102150405"))
}

func (r *release) loadKeys() error {
	r.Key = strings.TrimSpace(os.Getenv("PERCH_PUBLIC_KEY"))
	if r.Key != "" {
		var key minisign.PublicKey
		if err := key.UnmarshalText([]byte(r.Key)); err != nil {
			return fmt.Errorf("PERCH_PUBLIC_KEY must be the second line of minisign.pub: %w", err)
		}
		r.Key = key.String()
	}
	path := strings.TrimSpace(os.Getenv("PERCH_SIGNING_KEY"))
	if path == "" {
		return nil
	} else if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = filepath.Join(os.Getenv("HOME"), rest)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		// The path is not shown, since it may be the key itself.
		return fmt.Errorf("PERCH_SIGNING_KEY must name the file of a minisign secret key: %w", errors.Unwrap(err))
	}
	var secret minisign.PrivateKey
	if minisign.IsEncrypted(content) {
		secret, err = minisign.DecryptKey(os.Getenv("PERCH_SIGNING_PASSWORD"), content)
	} else {
		err = secret.UnmarshalText(content)
	}
	if err != nil {
		return fmt.Errorf("the signing key cannot be read: %w; PERCH_SIGNING_PASSWORD is its password", err)
	}
	public := secret.Public().(minisign.PublicKey).String()
	if r.Key != "" && r.Key != public {
		return errors.New("PERCH_PUBLIC_KEY does not belong to PERCH_SIGNING_KEY")
	}
	r.Key, r.secret = public, &secret
	return nil
}
