// Package voice turns a recording into text, with whisper.cpp on this machine or with a transcription server that the
// owner names. It keeps no audio.
package voice

import (
	"context"
	"strings"
	"time"

	"perch/agents"
	"perch/store"
)

// Codes of failed transcriptions.
const (
	CodeNotSetUp = "no_transcriber"
	CodeFailed   = "transcriber_failed"
	CodeNoSpeech = "no_speech"
)

// patience allows for the longest recording on a slow processor.
const patience = 10 * time.Minute

// Service is this machine's transcriber.
type Service struct {
	store   *store.Store
	scratch string
	turn    chan struct{} // held for each run of whisper.cpp, which fills the processor
}

// New returns a service that hands recordings to whisper.cpp through the scratch folder.
func New(db *store.Store, scratch string) *Service {
	return &Service{db, scratch, make(chan struct{}, 1)}
}

// Transcribe takes 16 kHz mono WAV, as the app makes it, or Ogg Opus, as Telegram does.
func (s *Service) Transcribe(ctx context.Context, recording []byte) (string, error) {
	settings, err := s.settings(ctx)
	if err != nil {
		return "", err
	}
	if p := settings.trouble(); p != nil {
		return "", p
	}
	samples, err := decode(recording)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	transcribe := s.runWhisper
	if settings.Engine == engineServer {
		transcribe = askServer
	}
	text, err := transcribe(ctx, settings, wav(samples))
	if err != nil {
		return "", err
	}
	text = strings.Join(strings.Fields(strings.ReplaceAll(text, "[BLANK_AUDIO]", "")), " ")
	if text == "" {
		return "", agents.Problemf(CodeNoSpeech, "No speech was heard in the recording.").
			WithRemedy("Check the microphone, and try again.")
	}
	return text, nil
}

// lastWords is the end of what a transcriber said of its failure.
func lastWords(said string) string {
	said = strings.Join(strings.Fields(said), " ")
	return strings.ToValidUTF8(said[max(0, len(said)-300):], "")
}
