package forgetest

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"code.gitea.io/sdk/gitea"
)

const giteaConfig = `[server]
HTTP_ADDR=127.0.0.1
HTTP_PORT=%d
ROOT_URL=%s/
DISABLE_SSH=true
OFFLINE_MODE=true
[database]
DB_TYPE=sqlite3
SQLITE_JOURNAL_MODE=WAL
[security]
INSTALL_LOCK=true
[cron.update_checker]
ENABLED=false
[picture]
DISABLE_GRAVATAR=true
ENABLE_FEDERATED_AVATAR=false
[mailer]
ENABLED=false
[log]
LEVEL=Warn
`

type realGitea struct {
	address       Address
	server        *exec.Cmd
	owner, second *gitea.Client
}

func startGitea(dir string) (Forge, error) {
	program, err := exec.LookPath("gitea")
	if err != nil {
		return nil, errors.New("these tests need gitea on PATH; `make test` fetches it if micromamba is installed")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	g := &realGitea{address: Address{Kind: "gitea", URL: "http://" + listener.Addr().String()}}
	config := fmt.Appendf(nil, giteaConfig, listener.Addr().(*net.TCPAddr).Port, g.address.URL)
	file := filepath.Join(dir, "custom", "conf", "app.ini")
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, config, 0o600)); err != nil {
		return nil, err
	}
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.SysProcAttr = dir, unprivileged()
		cmd.Env = []string{"HOME=" + dir, "GITEA_WORK_DIR=" + dir, "USER=git", "PATH=" + os.Getenv("PATH")}
		return cmd
	}
	if out, err := command("migrate").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("gitea migrate: %w\n%s", err, out)
	}
	tokens := map[string]string{}
	for _, name := range []string{User, Reviewer} {
		out, err := command("admin", "user", "create", "--username", name, "--password", "not-a-secret", "--email",
			name+"@example.com", "--admin", "--must-change-password=false", "--access-token",
			"--access-token-scopes", "all").CombinedOutput()
		if tokens[name] = string(token.Find(out)); tokens[name] == "" {
			return nil, fmt.Errorf("gitea made no user: %w\n%s", err, out)
		}
	}
	g.address.Token, g.server = tokens[User], command("web")
	if err := errors.Join(listener.Close(), g.server.Start()); err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(2 * time.Minute); !g.answers(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			g.Close()
			return nil, errors.New("gitea did not start")
		}
	}
	g.owner, _ = gitea.NewClient(g.address.URL, gitea.SetToken(tokens[User]), gitea.SetGiteaVersion(""))
	g.second, _ = gitea.NewClient(g.address.URL, gitea.SetToken(tokens[Reviewer]), gitea.SetGiteaVersion(""))
	return g, nil
}

var token = regexp.MustCompile(`\b[0-9a-f]{40}\b`)

func (g *realGitea) answers() bool {
	response, err := http.Get(g.address.URL + "/api/healthz")
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

func (g *realGitea) Address() Address { return g.address }

func (g *realGitea) Close() {
	_ = g.server.Process.Kill()
	_ = g.server.Wait()
}

func (g *realGitea) Create(repo string) error {
	_, _, err := g.owner.CreateRepo(gitea.CreateRepoOption{Name: repo, Private: true, DefaultBranch: "main"})
	return err
}

// Check puts the log into the description, since only a runner can store one.
func (g *realGitea) Check(repo, commit, state, log string) error {
	_, _, err := g.owner.CreateStatus(User, repo, commit,
		gitea.CreateStatusOption{State: gitea.StatusState(state), Context: "tests", Description: log})
	return err
}

func (g *realGitea) Review(repo string, pull int, path string, line int, text string) error {
	_, _, err := g.second.CreatePullReview(User, repo, int64(pull), gitea.CreatePullReviewOptions{
		State:    gitea.ReviewStateComment,
		Comments: []gitea.CreatePullReviewComment{{Path: path, NewLineNum: int64(line), Body: text}},
	})
	return err
}

func (g *realGitea) Issue(repo, title, body string) error {
	_, _, err := g.second.CreateIssue(User, repo, gitea.CreateIssueOption{Title: title, Body: body})
	return err
}

func (g *realGitea) Protect(repo, branch string) error {
	_, _, err := g.owner.CreateBranchProtection(User, repo, gitea.CreateBranchProtectionOption{RuleName: branch})
	return err
}
