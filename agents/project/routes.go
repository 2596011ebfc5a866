package project

import (
	"context"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
	"perch/agents/folder"
	"perch/agents/session"
)

// InProject is the part of a request that names a folder.
type InProject struct {
	Dir string `query:"dir" required:"true" minLength:"1" maxLength:"4096" doc:"Absolute, or starting with ~."`
}

// ProjectList is the projects of a machine.
type ProjectList struct {
	Projects []Project `json:"projects"`
}

// ProjectDetails is a project, and what perch would propose for it.
type ProjectDetails struct {
	Project
	Suggested Suggestions `json:"suggested"`
}

// ChangeRequest is the request of ChangeProject.
type ChangeRequest struct {
	InProject
	Body ProjectChanges
}

// IssueRequest is the request of QuoteIssue.
type IssueRequest struct {
	InProject
	Number int `path:"number" minimum:"1"`
}

var (
	ListProjects = feature.Endpoint[struct{}, ProjectList]{
		Permission: auth.Owner, Method: "GET", Path: "/projects", ID: "listProjects", Doc: "List the projects",
	}
	GetProject = feature.Endpoint[InProject, ProjectDetails]{
		Permission: auth.Owner, Method: "GET", Path: "/project", ID: "getProject",
		Doc: "Get the project of a folder, with suggestions",
	}
	ChangeProject = feature.Endpoint[ChangeRequest, Project]{
		Permission: auth.Owner, Method: "PATCH", Path: "/project", ID: "changeProject",
		Doc: "Change a project's settings",
	}
	ForgetProject = feature.Endpoint[InProject, feature.Nothing]{
		Permission: auth.Owner, Method: "DELETE", Path: "/project", ID: "forgetProject",
		Doc: "Drop a project's settings",
	}
	ListSources = feature.Endpoint[InProject, Sources]{
		Permission: auth.Owner, Method: "GET", Path: "/project/sources", ID: "listSources",
		Doc: "List a project's branches, and its open pull requests and issues",
	}
	QuoteIssue = feature.Endpoint[IssueRequest, IssuePrompt]{
		Permission: auth.Owner, Method: "GET", Path: "/project/issues/{number}", ID: "quoteIssue",
		Doc: "Get a first prompt that quotes an issue",
	}
	StartClone = feature.Endpoint[feature.Body[NewClone], Clone]{
		Permission: auth.Owner, Method: "POST", Path: "/clone", ID: "startClone", Doc: "Clone a repository",
	}
	GetClone = feature.Endpoint[InProject, Clone]{
		Permission: auth.Owner, Method: "GET", Path: "/clone", ID: "getClone", Doc: "Say how a clone stands",
	}
	StopClone = feature.Endpoint[InProject, feature.Nothing]{
		Permission: auth.Owner, Method: "DELETE", Path: "/clone", ID: "stopClone", Doc: "Stop a clone that runs",
	}
)

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Work: []func(context.Context){s.clones.run},
		Sessions: session.Hooks{
			Watch:      s.noteAllowed,
			Allowances: func(state agents.Session) []agents.Allowance { return s.Of(state).Allowlist },
		},
		Routes: []feature.Route{
			feature.Serve(ListProjects, func(ctx context.Context, _ *struct{}) (ProjectList, error) {
				all, err := s.List(ctx)
				return ProjectList{all}, err
			}),
			feature.Serve(GetProject, func(ctx context.Context, in *InProject) (ProjectDetails, error) {
				dir, err := folder.Existing(in.Dir)
				if err != nil {
					return ProjectDetails{}, err
				}
				p := s.At(dir)
				return ProjectDetails{p, suggest(ctx, p.Dir)}, nil
			}),
			feature.Serve(ChangeProject, func(ctx context.Context, in *ChangeRequest) (Project, error) {
				return s.Change(ctx, in.Dir, in.Body)
			}),
			feature.Serve(ForgetProject, func(ctx context.Context, in *InProject) (feature.Nothing, error) {
				return nil, s.Forget(ctx, in.Dir)
			}),
			feature.Serve(ListSources, func(ctx context.Context, in *InProject) (Sources, error) {
				return s.sources(ctx, in.Dir)
			}),
			feature.Serve(QuoteIssue, func(ctx context.Context, in *IssueRequest) (IssuePrompt, error) {
				return s.issuePrompt(ctx, in.Dir, in.Number)
			}),
			feature.Serve(StartClone, func(ctx context.Context, in *feature.Body[NewClone]) (Clone, error) {
				return s.clone(ctx, in.Body)
			}),
			feature.Serve(GetClone, func(_ context.Context, in *InProject) (Clone, error) {
				j, err := s.clones.job(in.Dir)
				if err != nil {
					return Clone{}, err
				}
				return j.now(), nil
			}),
			feature.Serve(StopClone, func(_ context.Context, in *InProject) (feature.Nothing, error) {
				j, err := s.clones.job(in.Dir)
				if err == nil {
					j.stop()
				}
				return nil, err
			}),
		},
	}
}
