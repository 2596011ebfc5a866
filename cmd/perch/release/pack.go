package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"aead.dev/minisign"

	"perch/node/update"
)

const (
	scriptFile  = "install.sh"
	noticesFile = "THIRD_PARTY_NOTICES.txt"
)

func (r release) archives() []string {
	names, _ := fs.Glob(os.DirFS(r.dir), update.Archive("*", "*")) // The pattern is valid.
	return names
}

// clear removes an earlier release's files, and no others.
func (r release) clear() (err error) {
	for _, name := range append(r.archives(), scriptFile, noticesFile, update.ChecksumsFile, update.SignatureFile) {
		err = errors.Join(err, os.RemoveAll(filepath.Join(r.dir, name)))
	}
	return errors.Join(err, os.MkdirAll(r.dir, 0o755))
}

func (r release) write(name string, content []byte, mode os.FileMode) error {
	return os.WriteFile(filepath.Join(r.dir, name), content, mode)
}

func (r release) pack(t target, binary string, notices []byte) error {
	program, err := os.ReadFile(binary)
	if err != nil {
		return err
	}
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	add := func(name string, content []byte, mode int64) error {
		if err := files.WriteHeader(&tar.Header{
			Name: name, Size: int64(len(content)), Mode: mode, ModTime: time.Now().Truncate(time.Second),
		}); err != nil {
			return err
		}
		_, err := files.Write(content)
		return err
	}
	if err := errors.Join(add("perch", program, 0o755), add(noticesFile, notices, 0o644), files.Close(),
		zipped.Close()); err != nil {
		return err
	}
	return r.write(update.Archive(t.os, t.arch), archive.Bytes(), 0o644)
}

// seal adds the script and the notices to the archives, then the checksums of them all, then the signature of those.
func (r release) seal(notices []byte) error {
	script, err := os.ReadFile(filepath.Join(r.checkout, "cmd", "perch", scriptFile))
	if err != nil {
		return err
	}
	script = bytes.Replace(script, []byte("stamped_url=''"), []byte("stamped_url='"+r.URL+"'"), 1)
	if err := errors.Join(r.write(scriptFile, script, 0o755), r.write(noticesFile, notices, 0o644)); err != nil {
		return err
	}
	var checksums []byte
	for _, name := range append(r.archives(), scriptFile, noticesFile) {
		content, err := os.ReadFile(filepath.Join(r.dir, name))
		if err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(content), name)
	}
	if err := r.write(update.ChecksumsFile, checksums, 0o644); err != nil || r.secret == nil {
		return err
	}
	signer := minisign.NewReader(bytes.NewReader(checksums))
	if _, err := io.Copy(io.Discard, signer); err != nil {
		return err
	}
	return r.write(update.SignatureFile,
		signer.SignWithComments(*r.secret, update.Label(r.Version, r.Channel), "signature of a perch release"), 0o644)
}
