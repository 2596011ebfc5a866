// Package update replaces the perch binary with a signed release, and puts the database back if the new one is not
// healthy.
package update

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"aead.dev/minisign"
	"golang.org/x/mod/semver"

	"perch/agents"
)

// The files of a release, besides its archives.
const (
	ChecksumsFile = "checksums.txt"
	SignatureFile = ChecksumsFile + ".minisig"
)

// The codes of an update's problems.
const (
	codeManual      = "update_by_hand"
	codeUnreachable = "release_unreachable"
	codeUntrusted   = "release_untrusted"
	codeCorrupt     = "release_corrupt"
	codeDowngrade   = "downgrade"
	codeFailed      = "update_failed"
)

const (
	maxListSize   = 64 << 10
	maxBinarySize = 512 << 20
)

// Archive is the name of a platform's archive.
func Archive(goos, goarch string) string { return "perch-" + goos + "-" + goarch + ".tar.gz" }

// Label is a signature's trusted comment. It binds the checksums to a version and a channel, so that an old or a
// nightly release cannot be passed off as the latest.
func Label(version, channel string) string { return "perch " + version + " " + channel }

// Build is what was stamped into a binary.
type Build struct {
	Version, Channel string
	// URL is the folder of the channel's latest release, and Key the minisign key that must have signed it.
	URL, Key string
}

// Release is a version whose signature has been checked.
type Release struct {
	Version string
	sum     string // of this platform's archive
}

// manual says why this build cannot update itself, or is nil.
func (b Build) manual() *agents.Problem {
	const remedy = "Update it the way it was installed: `git pull && make install` in the checkout, the install line " +
		"again, or a new container image."
	switch {
	case b.Key == "":
		return &agents.Problem{
			Code: codeManual, Detail: "This build has no signing key, so it cannot verify an update.", Remedy: remedy,
		}
	case b.URL == "":
		return &agents.Problem{
			Code: codeManual, Detail: "This build has no release address, and PERCH_RELEASE_URL names none.",
			Remedy: remedy,
		}
	}
	return nil
}

// Newer reports whether a version is ahead of this build.
func (b Build) Newer(version string) bool { return semver.Compare(version, b.Version) > 0 }

// Latest returns the channel's release, and refuses one that is older than this build.
func (b Build) Latest(ctx context.Context) (Release, error) {
	if problem := b.manual(); problem != nil {
		return Release{}, problem
	}
	checksums, err := fetchSmall(ctx, b.URL, ChecksumsFile)
	if err != nil {
		return Release{}, err
	}
	signature, err := fetchSmall(ctx, b.URL, SignatureFile)
	if err != nil {
		return Release{}, err
	}
	version, err := b.verify(checksums, signature)
	if err != nil {
		return Release{}, &agents.Problem{Code: codeUntrusted, Detail: "The release is refused: " + err.Error() + ".",
			Remedy: "Nothing was changed. Try again later, and check PERCH_RELEASE_URL if you set it."}
	}
	if semver.Compare(version, b.Version) < 0 {
		return Release{}, &agents.Problem{Code: codeDowngrade,
			Detail: fmt.Sprintf(
				"The release is %s, which is older than this perch, %s, and an update never downgrades.", version,
				b.Version),
			Remedy: "To go back on purpose, run that release's install line."}
	}
	archive := Archive(runtime.GOOS, runtime.GOARCH)
	for line := range strings.Lines(string(checksums)) {
		if fields := strings.Fields(line); len(fields) == 2 && fields[1] == archive {
			return Release{version, fields[0]}, nil
		}
	}
	return Release{}, &agents.Problem{Code: codeManual, Detail: fmt.Sprintf("Release %s has no %s.", version, archive),
		Remedy: "Build it from a checkout with `make install`."}
}

func (b Build) verify(checksums, signature []byte) (version string, err error) {
	var key minisign.PublicKey
	if err := key.UnmarshalText([]byte(b.Key)); err != nil {
		return "", fmt.Errorf("this build's key is malformed: %w", err)
	}
	var signed minisign.Signature
	if !minisign.Verify(key, checksums, signature) || signed.UnmarshalText(signature) != nil {
		return "", errors.New("its signature does not match the key in this build")
	}
	words := strings.Fields(signed.TrustedComment)
	if len(words) < 3 || words[0] != "perch" || !semver.IsValid(words[1]) {
		return "", errors.New("its signature names no version of perch")
	}
	if words[2] != b.Channel {
		return "", fmt.Errorf("it belongs to the %s channel, and this perch follows %s", words[2], b.Channel)
	}
	return words[1], nil
}

// Download stages a release's binary beside the program, and returns its path. total is 0 when it is unknown.
func (b Build) Download(
	ctx context.Context, release Release, program string, progress func(received, total int64),
) (string, error) {
	archive, err := createBeside(program, "download")
	if err != nil {
		return "", err
	}
	defer archive.Close()
	os.Remove(archive.Name())
	sum := sha256.New()
	if err := fetch(ctx, b.URL, Archive(runtime.GOOS, runtime.GOARCH), io.MultiWriter(archive, sum), maxBinarySize,
		progress); err != nil {
		return "", err
	}
	if hex.EncodeToString(sum.Sum(nil)) != release.sum {
		return "", &agents.Problem{
			Code: codeCorrupt, Detail: "The download does not match its signed checksum.",
			Remedy: "Nothing was changed. Try again.",
		}
	}
	binary, err := binaryIn(io.NewSectionReader(archive, 0, maxBinarySize))
	if err != nil {
		return "", fmt.Errorf("the archive holds no perch: %w", err)
	}
	return Stage(ctx, binary, program, release.Version)
}

func binaryIn(archive io.Reader) (io.Reader, error) {
	unzipped, err := gzip.NewReader(archive)
	if err != nil {
		return nil, err
	}
	for files := tar.NewReader(unzipped); ; {
		header, err := files.Next()
		if err != nil {
			return nil, err
		} else if header.Name == "perch" && header.Typeflag == tar.TypeReg && header.Size <= maxBinarySize {
			return files, nil
		}
	}
}
