package specs

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"perch/agents"
	"perch/agents/folder"
)

// Missing is the problem of a session whose folder is gone, or nil. An agent would make it again with its next write.
func Missing(s agents.Session) *agents.Problem {
	if !gone(s.Spec.Dir) {
		return nil
	}
	return agents.Problemf(agents.CodeBadFolder, "The folder %s does not exist any more.", s.Spec.Dir).
		WithRemedy("Put it back, or choose its new place, in the app or with `perch relocate " +
			s.ID[:min(8, len(s.ID))] + " DIR`.")
}

// FolderExists is the gate that holds a prompt while its folder is Missing.
func FolderExists(_ context.Context, s agents.Session) error {
	if p := Missing(s); p != nil {
		return p
	}
	return nil
}

func gone(dir string) bool {
	_, err := os.Stat(dir)
	return errors.Is(err, fs.ErrNotExist)
}

// newPlace checks where a session's folder is said to have gone.
func newPlace(spec agents.Spec, typed string) (string, error) {
	dir, err := folder.Existing(typed)
	switch {
	case err != nil || dir == spec.Dir:
		return dir, err
	case !gone(spec.Dir):
		return "", agents.Problemf(agents.CodeInvalid, "The folder %s is still there, so the session stays in it.",
			spec.Dir).
			WithRemedy("Add the other folder to this session, or start a new session there.")
	case spec.Confinement != nil:
		return "", agents.Problemf(agents.CodeInvalid, "A guest may work in this session's folder.").
			WithRemedy("Revoke the link first.")
	}
	return dir, nil
}
