package account

import "context"

// Folders lists the folder of every account, default ones included.
func (s *Service) Folders(ctx context.Context) (folders []string, err error) {
	for _, a := range s.agents() {
		all, err := s.records(ctx, a)
		if err != nil {
			return nil, err
		}
		for _, r := range all {
			if r.Dir != "" {
				folders = append(folders, r.Dir)
			}
		}
	}
	return folders, nil
}
