package bundle

import (
	"archive/tar"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/google/uuid"
	"github.com/klauspost/compress/gzip"
	"tailscale.com/atomicfile"

	"perch/agents"
)

const (
	maxManifest = 64 << 20
	// entryCost is what an entry counts for besides its content, so that a flood of empty files meets the limit too.
	entryCost = 512
)

// Bad words why a bundle cannot be used.
func Bad(format string, args ...any) *agents.Problem {
	return agents.Problemf(CodeBad, "The bundle cannot be used: %s.", fmt.Sprintf(format, args...)).
		WithRemedy("Make it again with `perch export --bundle`.")
}

// Check reads a whole bundle, and writes nothing. limit bounds the size of its content, which it returns.
func Check(from io.Reader, limit int64) (m Manifest, size int64, err error) {
	return read(from, limit, func(_ *tar.Header, content io.Reader) error {
		_, err := io.Copy(io.Discard, content)
		return err
	})
}

// Unpack writes a bundle into a folder, which has its base if it has one. The manifest comes last, once all is checked
// and on disk. It is safe to repeat after a crash.
func Unpack(from io.Reader, dir string, limit int64) (Manifest, error) {
	_ = os.MkdirAll(dir, 0o700) // Opening reports it.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Manifest{}, err
	}
	defer root.Close()
	written := map[string]bool{}
	m, _, err := read(from, limit, func(h *tar.Header, content io.Reader) error {
		written[h.Name] = true
		return store(root, h, content)
	})
	if err != nil {
		return m, err
	}
	for _, name := range m.Removed {
		if info, missing := root.Lstat(name); missing == nil && info.Mode().IsRegular() {
			err = errors.Join(err, root.Remove(name))
		}
	}
	m.Removed = nil
	data, _ := json.Marshal(m) // It was decoded from JSON.
	if err = cmp.Or(err, flush(root, written)); err != nil {
		return m, err
	}
	return m, atomicfile.WriteFile(filepath.Join(dir, manifestName), data, 0o600)
}

func read(from io.Reader, limit int64, each func(*tar.Header, io.Reader) error) (m Manifest, size int64, _ error) {
	zip, err := gzip.NewReader(from)
	if err != nil {
		return m, 0, Bad("it is not a bundle")
	}
	entries, digest := tar.NewReader(zip), sha256.New()
	for first := true; ; first = false {
		h, err := entries.Next()
		switch {
		case first && (err != nil || h.Name != formatName):
			return m, size, Bad("it is not a bundle")
		case err != nil:
			return m, size, Bad("it is damaged or cut short")
		case h.Typeflag != tar.TypeReg || !Inside(h.Name):
			return m, size, Bad("it holds %.200q, which is not an ordinary file inside it", h.Name)
		case h.Size > limit-size-entryCost:
			return m, size, agents.Problemf(agents.CodeTooLarge,
				"The bundle holds more than the %d MiB that there is room for.",
				limit>>20).WithRemedy("Make room, and try again.")
		}
		size += h.Size + entryCost
		sum := hex.EncodeToString(digest.Sum(nil))
		describe(digest, h)
		content := damage{io.TeeReader(entries, digest)}
		switch h.Name {
		case formatName:
			text, _ := io.ReadAll(io.LimitReader(content, 10))
			if format, _ := strconv.Atoi(string(text)); format < 1 || format > Format {
				return m, size, agents.Problemf(agents.CodeTooOld,
					"This bundle is of a later format than this perch reads.").
					WithRemedy("Run `perch update` here.")
			}
		case manifestName:
			text, _ := io.ReadAll(io.LimitReader(content, maxManifest))
			if m = (Manifest{}); json.Unmarshal(text, &m) != nil {
				return m, size, Bad("it is damaged or cut short")
			}
		case digestName:
			if text, _ := io.ReadAll(io.LimitReader(content, 100)); string(text) != sum {
				return m, size, Bad("it is damaged, since its checksum is wrong")
			} else if id, err := uuid.Parse(m.ID); err != nil || id.String() != m.ID || m.Version == "" {
				return m, size, Bad("it names no session")
			}
			return m, size, nil
		default:
			if err := each(h, content); err != nil {
				return m, size, err
			}
		}
	}
}

// damage tells a fault of the bundle from one of the disk that it is written to.
type damage struct{ io.Reader }

func (d damage) Read(into []byte) (int, error) {
	n, err := d.Reader.Read(into)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, Bad("it is damaged or cut short")
	}
	return n, err
}

func store(root *os.Root, h *tar.Header, content io.Reader) error {
	offset, _ := strconv.ParseInt(h.PAXRecords[offsetKey], 10, 64)
	if info, err := root.Lstat(h.Name); offset < 0 || offset > 0 && (err != nil || info.Size() < offset) {
		return Bad("it adds to %.200q, which is not here", h.Name)
	} else if offset == 0 {
		if err := Clear(root, h.Name); err != nil {
			return err
		}
	}
	file, err := root.OpenFile(h.Name, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	size, err := io.Copy(io.NewOffsetWriter(file, offset), content)
	return cmp.Or(err, file.Truncate(offset+size), file.Chmod(fs.FileMode(h.Mode).Perm()|0o600), file.Close())
}

// Clear makes way for a new file. Whatever is at its name goes, and so does a file or link where a folder must be, so
// that nothing is written through a link.
func Clear(root *os.Root, name string) error {
	for i := range name {
		if name[i] != '/' {
			continue
		}
		if info, err := root.Lstat(name[:i]); err == nil && info.IsDir() {
			continue
		} else if err := errors.Join(root.RemoveAll(name[:i]), root.Mkdir(name[:i], 0o777)); err != nil {
			return err
		}
	}
	return root.RemoveAll(name)
}

func flush(root *os.Root, names map[string]bool) error {
	for name := range names {
		// A later entry may have taken its place.
		if file, missing := root.Open(name); missing == nil {
			if err := errors.Join(file.Sync(), file.Close()); err != nil {
				return err
			}
		}
	}
	return nil
}
