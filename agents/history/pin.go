package history

import (
	"errors"
	"os"

	"github.com/google/uuid"

	"perch/agents/archive"
	"perch/agents/history/storage"
)

// pinReach is how far from its end a file is searched for the place at which the agent would resume.
const pinReach = 4 << 20

// pin makes the agent resume at the end of the live branch. As a process ends it notes where it stood, and the next one
// resumes there, even if another has since gone on or rewound. The line that corrects this is all that perch ever
// writes to a transcript. No process may have the conversation open.
func (t *transcript) pin() error {
	pinner, ok := t.format.(archive.Pinner)
	if !ok {
		return nil
	}
	var noted, end string
	stale, read := false, 0
	err := t.back(storage.End, func(r record) bool {
		if end == "" {
			end = r.ID
		}
		if noted == "" {
			noted, read = r.Leaf, read+r.size
			// The nil id withdraws the notes before it.
			return noted != uuid.Nil.String() && read < pinReach && !r.compacts()
		}
		stale = r.ID != noted && r.Prompt() != nil
		return r.ID != noted && !stale
	})
	if err != nil || !stale {
		return err
	}
	return appendLine(t.Path, pinner.Pin(t.ID, end))
}

// appendLine first ends a line that a killed process left torn.
func appendLine(path string, line []byte) (err error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	last := make([]byte, 1)
	if _, err := file.ReadAt(last, info.Size()-1); err != nil {
		return err
	}
	if last[0] != '\n' {
		line = append([]byte{'\n'}, line...)
	}
	_, err = file.Write(append(line, '\n'))
	return err
}
