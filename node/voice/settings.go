package voice

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"perch/agents"
	"perch/agents/folder"
)

const (
	engineOff     = "off"
	engineWhisper = "whisper"
	engineServer  = "server"

	settingsKey = "voice"
)

// Transcriber says what turns speech into text.
type Transcriber struct {
	Engine    string `json:"engine" enum:"off,whisper,server"`
	ModelFile string `json:"model_file,omitempty" maxLength:"4096" doc:"For whisper: a ggml model."`
	Program   string `json:"program,omitempty" maxLength:"4096" doc:"For whisper: whisper-cli on the PATH by default."`
	URL       string `json:"url,omitempty" maxLength:"2048" doc:"For server: an OpenAI-compatible transcription URL, or its base. Its query is kept like the key, and is in no reply."`
	Model     string `json:"model,omitempty" maxLength:"200" doc:"For server: whisper-1 by default."`
	Language  string `json:"language,omitempty" maxLength:"20" doc:"A code such as en. Detected by default."`
}

// VoiceSettings is a transcriber with its secret, which no reply holds.
type VoiceSettings struct {
	Transcriber
	Key *string `json:"key,omitempty" maxLength:"4096" doc:"For server: a bearer token. If absent, the stored one stays for as long as the URL does."`
}

// VoiceStatus is whether speech can be transcribed.
type VoiceStatus struct {
	Transcriber
	HasKey     bool            `json:"has_key"`
	MaxSeconds int             `json:"max_seconds"`
	Problem    *agents.Problem `json:"problem,omitempty" doc:"Why nothing can be transcribed."`
}

// Status runs no program and calls no server.
func (s *Service) Status(ctx context.Context) (VoiceStatus, error) {
	settings, err := s.settings(ctx)
	return VoiceStatus{settings.Transcriber, settings.secret.Key != "", MaxSeconds, settings.trouble()}, err
}

// Configure replaces the settings, unless they cannot work.
func (s *Service) Configure(ctx context.Context, typed VoiceSettings) error {
	old, err := s.settings(ctx)
	if err != nil {
		return err
	}
	next := stored{Transcriber: Transcriber{Engine: typed.Engine}}
	switch typed.Engine {
	case engineWhisper:
		next.ModelFile, next.Program = expand(typed.ModelFile), expand(typed.Program)
	case engineServer:
		if next.URL, err = endpoint(typed.URL); err != nil {
			return err
		}
		next.Model = strings.TrimSpace(typed.Model)
		next.URL, next.secret.Query, _ = strings.Cut(next.URL, "?")
		if next.URL == old.URL {
			next.secret.Key = old.secret.Key
			if !strings.Contains(typed.URL, "?") {
				next.secret.Query = old.secret.Query
			}
		}
		if typed.Key != nil {
			next.secret.Key = strings.TrimSpace(*typed.Key)
		}
	}
	if next.Language, err = language(typed.Language); err != nil {
		return err
	}
	if p := next.trouble(); p != nil && next.Engine != engineOff {
		return p
	}
	return s.save(ctx, next)
}

func (t Transcriber) program() string { return cmp.Or(t.Program, "whisper-cli") }

func (t Transcriber) trouble() *agents.Problem {
	switch t.Engine {
	case engineServer:
		return nil
	case engineWhisper:
		if _, err := exec.LookPath(t.program()); err != nil {
			return agents.Problemf(CodeNotSetUp, "The program %s was not found.", t.program()).
				WithRemedy(
					"Install whisper.cpp, as with `brew install whisper-cpp` or from conda-forge, or give " +
						"the program's full path.")
		}
		if info, err := os.Stat(t.ModelFile); err != nil || !info.Mode().IsRegular() || !filepath.IsAbs(t.ModelFile) {
			return agents.Problemf(CodeNotSetUp, "There is no model file at %q.", t.ModelFile).
				WithRemedy("Download one of whisper.cpp's models, such as ggml-base.bin, and give its full path.")
		}
		return nil
	}
	return agents.Problemf(CodeNotSetUp, "No transcriber is set up on this machine.").
		WithRemedy(
			"In the app's settings, under Voice, choose whisper.cpp and a model file, or an " +
				"OpenAI-compatible transcription URL.")
}

// expand takes a path as people paste it: with spaces or quotes around it, or starting with ~.
func expand(typed string) string {
	path := strings.Trim(strings.TrimSpace(typed), `"'`)
	home, _ := os.UserHomeDir()
	return folder.ExpandHome(path, home)
}

// endpoint completes a server's base URL, and leaves any other path as it is.
func endpoint(typed string) (string, error) {
	u, err := url.Parse(strings.TrimRight(strings.TrimSpace(typed), "/"))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil {
		return "", agents.Problemf(agents.CodeInvalid, "That is not a transcription URL.").
			WithRemedy("Write it like https://speech.example.com/v1, with any secret in the key's field.")
	}
	u.Path = cmp.Or(u.Path, "/v1")
	if strings.HasSuffix(u.Path, "/v1") {
		u.Path += "/audio/transcriptions"
	}
	return u.String(), nil
}

var languageTag = regexp.MustCompile(`^([a-z]{2,3})([-_][a-z0-9]+)*$`)

func language(typed string) (string, error) {
	typed = strings.ToLower(strings.TrimSpace(typed))
	if typed == "" || typed == "auto" {
		return "", nil
	}
	if match := languageTag.FindStringSubmatch(typed); match != nil {
		return match[1], nil
	}
	return "", agents.Problemf(agents.CodeInvalid, "%q is not a language code.", typed).
		WithRemedy("Use a code such as en or de, or leave it empty.")
}
