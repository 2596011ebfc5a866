package api

import (
	"context"

	"perch/node/access"
	"perch/node/voice"
)

// VoiceServices are what the routes about speech call.
type VoiceServices struct{ Voice *voice.Service }

// Transcription is what a recording says.
type Transcription struct {
	Text string `json:"text"`
}

func (r routes) voice(s VoiceServices, topics *Topics) {
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/voice", id: "getVoice",
		doc: "Say what transcribes speech, and whether it can",
	},
		func(ctx context.Context, _ *struct{}) (*body[voice.VoiceStatus], error) {
			return reply(s.Voice.Status(ctx))
		})
	handle(r, op{
		permission: access.Admin, method: "PUT", path: "/voice", id: "setVoice", doc: "Choose what transcribes speech",
	},
		func(ctx context.Context, in *body[voice.VoiceSettings]) (*body[voice.VoiceStatus], error) {
			if err := s.Voice.Configure(ctx, in.Body); err != nil {
				return nil, err
			}
			topics.Changed("voice")
			return reply(s.Voice.Status(ctx))
		})
	handle(r, op{permission: access.Owner, method: "POST", path: "/voice/transcriptions", id: "transcribe",
		doc: "Turn Ogg Opus, or 16 kHz mono WAV, into text", maxBody: voice.MaxBytes + 1,
		harmless: true},
		func(ctx context.Context, in *struct {
			RawBody []byte `contentType:"application/octet-stream"`
		}) (*body[Transcription], error) {
			text, err := s.Voice.Transcribe(ctx, in.RawBody)
			return reply(Transcription{text}, err)
		})
}
