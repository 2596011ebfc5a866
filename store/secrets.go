package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// SecretsFile is beside the database.
const SecretsFile = "secrets.json"

// The names of secrets. Those that end in a slash are followed by their owner's name.
const (
	SecretProvider = "provider/"
	SecretAccount  = "account/"
	SecretAgent    = "agent/"
	SecretPush     = "push/"
	SecretForge    = "forge/"
	SecretRelay    = "provider-relay"
	SecretVoice    = "voice"
	SecretTelegram = "telegram"
	SecretPIN      = "lan-pin"
)

// Secrets keeps keys and tokens in a private file that no backup holds and no restore changes.
//
// A row in the database says that it needs a secret, and must cope with finding none. Set a secret before its row is
// written, and delete it before its row is: a crash in between then leaves no secret in use that was withdrawn.
type Secrets struct {
	path string

	changing sync.Mutex // held while the file is written
	mu       sync.Mutex
	kept     secretsFile // replaced, never changed
}

type secretsFile struct {
	Secrets map[string]secret `json:"secrets"`
	// Moved has a hash of each secret that came out of an old database. It is nil until there has been one.
	Moved map[string]string `json:"moved"`
}

// secret has no value once it is withdrawn.
type secret struct {
	For   string          `json:"for,omitempty"`
	Value json.RawMessage `json:"value,omitempty"`
}

func (s secret) hash() string { return Hash(append([]byte(s.For+"\x00"), s.Value...)) }

// Secrets returns the machine's keys and tokens.
func (s *Store) Secrets() *Secrets { return s.secrets }

func openSecrets(database string) (*Secrets, error) {
	s, err := ReadSecrets(filepath.Dir(database))
	if err == nil {
		_ = os.Remove(s.partialPath()) // left by a crash
	}
	return s, err
}

// ReadSecrets returns those of a data folder as they are now. Only the server may change them.
func ReadSecrets(dir string) (*Secrets, error) {
	s := &Secrets{path: filepath.Join(dir, SecretsFile)}
	data, err := os.ReadFile(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil {
		return nil, err
	}
	// The decoder's own error may quote a secret.
	if json.Unmarshal(data, &s.kept) != nil {
		return nil, fmt.Errorf("%s is damaged; move it away, and give perch its keys again", s.path)
	}
	return s, os.Chmod(s.path, 0o600)
}

func (s *Secrets) partialPath() string { return s.path + ".partial" }

func (s *Secrets) current() secretsFile {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.kept
}

// Get decodes a secret, if it was set for the same purpose. So a restored row never sends a newer key to an older
// address.
func (s *Secrets) Get(name, purpose string, into any) (found bool) {
	kept := s.current().Secrets[name]
	return kept.Value != nil && kept.For == purpose && json.Unmarshal(kept.Value, into) == nil
}

// Names lists the secrets under a prefix, without it.
func (s *Secrets) Names(prefix string) (names []string) {
	for name, kept := range s.current().Secrets {
		if rest, ok := strings.CutPrefix(name, prefix); ok && kept.Value != nil {
			names = append(names, rest)
		}
	}
	slices.Sort(names)
	return names
}

// Set stores a value as JSON, and returns once it is on disk. The purpose is what it may be used with, such as a
// server's address.
func (s *Secrets) Set(name, purpose string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.change(func(file *secretsFile) { file.Secrets[name] = secret{purpose, data} })
}

// Delete forgets a secret, if there is one.
func (s *Secrets) Delete(name string) error {
	return s.change(func(file *secretsFile) {
		if file.Moved != nil {
			delete(file.Secrets, name)
		} else if file.Secrets[name].Value != nil {
			file.Secrets[name] = secret{} // so that an old backup does not fill the gap
		}
	})
}

func (s *Secrets) change(edit func(*secretsFile)) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	next := secretsFile{Secrets: map[string]secret{}, Moved: maps.Clone(s.current().Moved)}
	maps.Copy(next.Secrets, s.current().Secrets)
	before, _ := json.Marshal(next) // Every value is valid JSON.
	edit(&next)
	after, err := json.Marshal(next)
	if err != nil || bytes.Equal(before, after) {
		return err
	}
	if err := s.write(after); err != nil {
		return fmt.Errorf("the keys could not be saved: %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kept = next
	return nil
}

// write goes through a file of a fixed name, so that crashes leave no heap of old keys.
func (s *Secrets) write(data []byte) error {
	partial, err := os.OpenFile(s.partialPath(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = partial.Write(data)
	if err := errors.Join(err, partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return move(partial.Name(), s.path)
}
