package voice

import (
	"context"

	"perch/agents/auth"
	"perch/agents/feature"
)

// Transcription is what a recording says.
type Transcription struct {
	Text string `json:"text"`
}

var GetVoice = feature.Endpoint[struct{}, VoiceStatus]{
	Permission: auth.Owner, Method: "GET", Path: "/voice", ID: "getVoice",
	Doc: "Say what transcribes speech, and whether it can",
}

var SetVoice = feature.Endpoint[feature.Body[VoiceSettings], VoiceStatus]{
	Permission: auth.Admin, Method: "PUT", Path: "/voice", ID: "setVoice", Doc: "Choose what transcribes speech",
}

func (s *Service) routes(changed func()) []feature.Route {
	return []feature.Route{
		feature.Serve(GetVoice, func(ctx context.Context, _ *struct{}) (VoiceStatus, error) {
			return s.Status(ctx)
		}),
		feature.Serve(SetVoice, func(ctx context.Context, in *feature.Body[VoiceSettings]) (VoiceStatus, error) {
			if err := s.Configure(ctx, in.Body); err != nil {
				return VoiceStatus{}, err
			}
			changed()
			return s.Status(ctx)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "POST", Path: "/voice/transcriptions", ID: "transcribe",
			Doc: "Turn Ogg Opus, or 16 kHz mono WAV, into text", MaxBody: MaxBytes + 1, Harmless: true,
		}, func(ctx context.Context, in *struct {
			RawBody []byte `contentType:"application/octet-stream"`
		}) (Transcription, error) {
			text, err := s.Transcribe(ctx, in.RawBody)
			return Transcription{text}, err
		}),
	}
}
