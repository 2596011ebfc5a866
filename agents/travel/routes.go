package travel

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/bundle"
	"perch/agents/feature"
	"perch/agents/folder"
)

var ExportBundle = feature.Endpoint[feature.InSession, feature.Stream]{
	Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/bundle", ID: "exportBundle",
	Doc: "Download a session with its agent's memory, its commits and its uncommitted files",
}

var GetOffer = feature.Endpoint[feature.InSession, Offer]{
	Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/offer", ID: "getOffer",
	Doc: "Describe a session for the machine that it may move to",
}

// BundleFile names a bundle on this machine.
type BundleFile struct {
	Path string `json:"path" maxLength:"4096" doc:"Absolute, or starting with ~."`
	Dir  string `json:"dir,omitempty" maxLength:"4096" doc:"This machine's copy of its repository. By default it is looked for."`
}

var ImportBundle = feature.Endpoint[feature.Body[BundleFile], agents.Reply]{
	Permission: auth.Owner, Method: "POST", Path: "/bundles", ID: "importBundle", Harmless: true,
	Doc: "Make a session of a bundle. The same bundle gives the same session", Status: http.StatusCreated,
}

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{Work: []func(context.Context){s.run}, Routes: []feature.Route{
		feature.ServeStream(ExportBundle, s.export),
		feature.Serve(GetOffer, func(ctx context.Context, in *feature.InSession) (Offer, error) {
			return s.Offer(ctx, in.ID)
		}),
		feature.Serve(ImportBundle, func(ctx context.Context, in *feature.Body[BundleFile]) (agents.Reply, error) {
			id, err := s.importFile(ctx, in.Body)
			if err != nil {
				return agents.Reply{}, err
			}
			state, err := s.Sessions.Get(ctx, id)
			return agents.Reply{Session: state}, err
		}),
	}}
}

func (s *Service) export(ctx context.Context, in *feature.InSession) (feature.Stream, error) {
	state, err := s.Sessions.Get(ctx, in.ID)
	if err == nil && state.Running() {
		err = agents.Problemf(agents.CodeBusy, "A bundle is made between turns.").
			WithRemedy("Wait for the turn to end, or stop it.")
	}
	if err != nil {
		return nil, err
	}
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/gzip")
		w.Header().Set("Content-Disposition", `attachment; filename="`+state.ID[:8]+`.perch"`)
		if _, err := s.Pack(r.Context(), w, in.ID, Packing{Refs: true}); err != nil && !errors.Is(err, ErrOvertaken) {
			slog.Warn("a bundle could not be made", "session", in.ID, "err", err)
			panic(http.ErrAbortHandler)
		}
	}, nil
}

func (s *Service) importFile(ctx context.Context, in BundleFile) (id string, err error) {
	file, err := os.Open(folder.ExpandHome(strings.TrimSpace(in.Path), s.Home))
	if err != nil {
		return "", agents.Problemf(agents.CodeInvalid, "The bundle cannot be opened: %v.", err).
			WithRemedy("Give the whole path of a file on this machine.")
	}
	defer file.Close()
	m, _, err := bundle.Check(file, s.Room()/2)
	if err == nil && m.Base != "" {
		err = bundle.Bad("it only adds to another")
	}
	if err != nil {
		return "", err
	}
	// A session that was imported and then deleted can be imported again.
	a := Arrival{Move: uuid.NewSHA1(uuid.NameSpaceURL, []byte("bundle:"+m.Version)).String()}
	leave, err := s.locks.Take(ctx, "import "+a.Move)
	if err != nil {
		return "", err
	}
	defer leave()
	for {
		if id, err = s.Outcome(ctx, a.Move); id == "" || err != nil {
			break
		} else if _, gone := s.Sessions.Get(ctx, id); gone == nil {
			return id, nil
		}
		a.Move = uuid.NewSHA1(uuid.NameSpaceURL, []byte(a.Move)).String()
	}
	a.Bundle = filepath.Join(s.ArrivalDir(a.Move), "bundle")
	if _, failure := file.Seek(0, io.SeekStart); cmp.Or(err, failure) != nil {
		return "", cmp.Or(err, failure)
	}
	if m, err = bundle.Unpack(file, a.Bundle, s.Room()/2); err == nil {
		a.Repository, err = s.FindFor(ctx, m, in.Dir)
	}
	if err == nil {
		id, err = s.Arrive(ctx, a)
	}
	if err != nil {
		_, _ = s.Abandon(context.WithoutCancel(ctx), a.Move) // It is cleared away later otherwise.
	}
	return id, err
}

// FindFor returns this machine's copy of the repository of a bundle that has its whole history, if there is one.
func (s *Service) FindFor(ctx context.Context, m bundle.Manifest, chosen string) (string, error) {
	if m.Checkout == nil || m.Checkout.Head == "" {
		return "", nil
	}
	c := m.Checkout
	r := Lineage{Name: c.Name, Remote: c.Remote, Commits: append(slices.Clone(c.Landmarks), c.Head)}
	dir, _, err := s.find(ctx, r, m.ID, chosen)
	return dir, err
}
