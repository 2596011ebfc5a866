package bundle

import (
	"archive/tar"
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"perch/agents"
	"perch/agents/snapshot"
)

const (
	// offsetKey, in an entry's header, says that it goes on with a file from there.
	offsetKey = "PERCH.offset"
	// pieceSize is that of the entries of a stream.
	pieceSize = 1 << 20
	// settleTime is how old a file must be before its time vouches for its content.
	settleTime = 2 * time.Second
)

// Marks are what a receiver has once it has unpacked a bundle. With them, the next holds only what is new.
type Marks struct {
	Manifest Manifest        `json:"manifest"`
	Files    map[string]Mark `json:"files"`
	// Written is the size of the bundle's content.
	Written int64 `json:"written"`
}

// Mark describes one file.
type Mark struct {
	Size int64       `json:"size"`
	Mode fs.FileMode `json:"mode,omitempty"`
	Hash string      `json:"hash,omitempty"`
	Time int64       `json:"time,omitempty"` // of its last change, if that had settled
}

// Writer writes one bundle. After a failure it writes nothing more, and Close reports it.
type Writer struct {
	// Limit, unless 0, bounds the size of the content.
	Limit int64

	base, now Marks
	zip       *gzip.Writer
	tar       *tar.Writer
	digest    hash.Hash
	err       error
}

// NewWriter begins a bundle that adds to base, or with empty marks a whole one.
func NewWriter(to io.Writer, base Marks) *Writer {
	zip, _ := gzip.NewWriterLevel(to, gzip.BestSpeed) // The level is valid.
	w := &Writer{base: base, zip: zip, tar: tar.NewWriter(zip), digest: sha256.New()}
	w.now.Files = map[string]Mark{}
	w.whole(formatName, []byte(strconv.Itoa(Format)))
	return w
}

func (w *Writer) entry(name string, mode fs.FileMode, offset, size int64, content io.Reader) {
	if w.now.Written += size; w.err == nil && w.Limit > 0 && w.now.Written > w.Limit {
		w.err = agents.Problemf(agents.CodeTooLarge, "The session is over %d MiB.", w.Limit>>20)
	}
	header := &tar.Header{Name: name, Mode: int64(mode), Size: size, Format: tar.FormatPAX}
	if offset > 0 {
		header.PAXRecords = map[string]string{offsetKey: strconv.FormatInt(offset, 10)}
	}
	if w.err == nil {
		w.err = w.tar.WriteHeader(header)
	}
	if w.err == nil {
		describe(w.digest, header)
		_, w.err = io.CopyN(io.MultiWriter(w.tar, w.digest), content, size)
	}
	if errors.Is(w.err, io.EOF) {
		w.err = fmt.Errorf("%s was cut short while it was being read", name)
	}
}

func describe(digest io.Writer, h *tar.Header) {
	fmt.Fprintf(digest, "%q %o %s %d\n", h.Name, h.Mode, h.PAXRecords[offsetKey], h.Size)
}

func (w *Writer) whole(name string, data []byte) {
	w.entry(name, 0o600, 0, int64(len(data)), bytes.NewReader(data))
}

// Err is the first failure so far.
func (w *Writer) Err() error { return w.err }

// Has reports whether the receiver has a file that never changes, and if so keeps it.
func (w *Writer) Has(name string) bool {
	mark, has := w.base.Files[name]
	if has {
		w.now.Files[name] = mark
	}
	return has
}

// Keep leaves all that begins with some names as the receiver has it.
func (w *Writer) Keep(prefixes ...string) {
	for name, mark := range w.base.Files {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			w.now.Files[name] = mark
		}
	}
}

// Data adds a file, or the part of it that is new.
func (w *Writer) Data(name string, data []byte) {
	w.add(name, Mark{Size: int64(len(data)), Mode: 0o600}, bytes.NewReader(data))
}

// File is Data for an open file. Anything but an ordinary one is passed over.
func (w *Writer) File(name string, file *os.File) {
	info, err := file.Stat()
	if w.err = cmp.Or(w.err, err); w.err != nil || !info.Mode().IsRegular() {
		return
	}
	mark, old := Mark{Size: info.Size(), Mode: info.Mode().Perm()}, w.base.Files[name]
	if changed := snapshot.ChangedAt(info); time.Since(changed) > settleTime {
		mark.Time = changed.UnixNano()
	}
	if mark.Hash = old.Hash; mark == old && mark.Time != 0 {
		w.now.Files[name] = old
		return
	}
	w.add(name, mark, file)
}

func (w *Writer) add(name string, mark Mark, content io.ReadSeeker) {
	old, known := w.base.Files[name]
	sum, from := sha256.New(), int64(0)
	if known = known && old.Size <= mark.Size && old.Mode == mark.Mode; known {
		from, _ = io.CopyN(sum, content, old.Size) // A failure gives another hash.
		known = hex.EncodeToString(sum.Sum(nil)) == old.Hash
	}
	if !known {
		_, err := content.Seek(0, io.SeekStart)
		sum, from, w.err = sha256.New(), 0, cmp.Or(w.err, err)
	}
	if !known || from < mark.Size {
		w.entry(name, mark.Mode, from, mark.Size-from, io.TeeReader(content, sum))
	}
	mark.Hash = hex.EncodeToString(sum.Sum(nil))
	w.now.Files[name] = mark
}

// Append adds what write gives to the end of a file that only grows.
func (w *Writer) Append(name string, write func(io.Writer) error) {
	w.now.Files[name] = Mark{Size: w.stream(name, w.base.Files[name].Size, write)}
}

// Pass adds a file that the receiver takes away, so that the next bundle knows nothing of it.
func (w *Writer) Pass(name string, write func(io.Writer) error) { w.stream(name, 0, write) }

func (w *Writer) stream(name string, offset int64, write func(io.Writer) error) (end int64) {
	if w.err != nil {
		return 0
	}
	p := &pieces{w, name, offset}
	buffer := bufio.NewWriterSize(p, pieceSize)
	if err := cmp.Or(write(buffer), buffer.Flush()); w.err == nil {
		w.err = err
	}
	return p.offset
}

type pieces struct {
	*Writer
	name   string
	offset int64
}

func (p *pieces) Write(data []byte) (int, error) {
	p.entry(p.name, 0o600, p.offset, int64(len(data)), bytes.NewReader(data))
	p.offset += int64(len(data))
	return len(data), p.err
}

// Sum is a hash of the files whose names begin with any of some.
func (w *Writer) Sum(prefixes ...string) string {
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(w.now.Files)) {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			fmt.Fprintf(sum, "%q %o %s\n", name, w.now.Files[name].Mode, w.now.Files[name].Hash)
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// Close ends the bundle with its manifest, whose versions and removals it fills in.
func (w *Writer) Close(m Manifest) (Marks, error) {
	m.Version, m.Base, m.Removed = rand.Text(), w.base.Manifest.Version, nil
	for _, name := range slices.Sorted(maps.Keys(w.base.Files)) {
		if _, kept := w.now.Files[name]; !kept {
			m.Removed = append(m.Removed, name)
		}
	}
	data, err := json.Marshal(m)
	w.whole(manifestName, data)
	w.whole(digestName, []byte(hex.EncodeToString(w.digest.Sum(nil))))
	w.now.Manifest = m
	return w.now, cmp.Or(w.err, err, w.tar.Close(), w.zip.Close())
}
