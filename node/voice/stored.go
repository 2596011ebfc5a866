package voice

import (
	"context"

	"perch/agents"
	"perch/store"
)

// stored is the settings as the database has them, with their secret.
type stored struct {
	Transcriber
	HasSecret bool `json:"has_secret,omitempty"`

	secret secret
}

// secret includes the URL's query, in which some servers take their key.
type secret struct {
	Key   string `json:"key"`
	Query string `json:"query"`
}

func (s *Service) settings(ctx context.Context) (stored, error) {
	settings := stored{Transcriber: Transcriber{Engine: engineOff}}
	_, err := s.store.Setting(ctx, "", settingsKey, &settings)
	if settings.HasSecret {
		s.store.Secrets().Get(store.SecretVoice, settings.URL, &settings.secret)
	}
	return settings, err
}

func (s *Service) save(ctx context.Context, next stored) (err error) {
	next.HasSecret = next.secret != secret{}
	if next.HasSecret {
		err = s.store.Secrets().Set(store.SecretVoice, next.URL, next.secret)
	} else {
		err = s.store.Secrets().Delete(store.SecretVoice)
	}
	if err != nil {
		return err
	}
	return s.store.SetSetting(context.WithoutCancel(ctx), "", settingsKey, next)
}

func (s stored) trouble() *agents.Problem {
	if s.HasSecret && s.secret == (secret{}) {
		return agents.Problemf(agents.CodeSecretMissing,
			"The transcription server's key is missing, since backups do not hold it.").
			WithRemedy(
				"Give it again, with any query that the URL had, in the app's settings under Voice or " +
					"with `perch voice key`.")
	}
	return s.Transcriber.trouble()
}

func (s stored) address() string {
	if s.secret.Query == "" {
		return s.URL
	}
	return s.URL + "?" + s.secret.Query
}
