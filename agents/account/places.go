package account

import (
	"context"

	"perch/agents/archive"
)

// Places lists where every account's conversations are, each agent's default account first.
func (s *Service) Places(ctx context.Context) (places []archive.Place, err error) {
	for _, a := range s.agents() {
		all, err := s.records(ctx, a)
		if err != nil {
			return nil, err
		}
		for _, r := range all {
			a.Dir = r.Dir
			if r.Name == "" || a.Transcripts != "" {
				places = append(places,
					archive.Place{Agent: a.info.Name, Account: r.Name, Home: a.Home, Driver: a.driver})
			}
		}
	}
	return places, nil
}
