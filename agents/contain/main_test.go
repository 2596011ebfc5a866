//go:build linux

package contain_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/net/dns/dnsmessage"

	"perch/agents"
	"perch/agents/agenttest/fake"
	"perch/agents/agenttest/isolate"
	"perch/agents/commands"
	"perch/agents/git/gittest"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.MainAsUser(m) }

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// lookups has the names that were resolved.
var lookups sync.Map

// internet serves every host, and returns a file with its certificate. Names under inner.test lead to loopback.
var internet = sync.OnceValue(func() string {
	go serveNames(must(net.ListenPacket("udp", "127.0.0.1:53")))
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test"}, IsCA: true, BasicConstraintsValid: true, NotBefore: time.Now(),
		DNSNames: []string{"registry.npmjs.org", "*.far.test"},
		NotAfter: time.Now().Add(time.Hour)}
	certificate := must(x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key))
	secure := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	for _, listener := range []net.Listener{
		must(tls.Listen("tcp", isolate.Internet+":443", secure)), must(net.Listen("tcp", ":80")),
	} {
		go func() { _ = http.Serve(listener, http.HandlerFunc(serveSites)) }()
	}
	path := filepath.Join(os.Getenv("HOME"), "certificate.pem")
	must(0, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	return path
})

func serveNames(socket net.PacketConn) {
	for buffer := make([]byte, 1500); ; {
		n, from, _ := socket.ReadFrom(buffer)
		var m dnsmessage.Message
		if m.Unpack(buffer[:n]) != nil {
			continue
		}
		question, address := m.Questions[0], isolate.Internet
		lookups.Store(question.Name.String(), true)
		if strings.HasSuffix(question.Name.String(), "inner.test.") {
			address = "127.0.0.1"
		}
		m.Response, m.RecursionAvailable, m.Additionals = true, true, nil
		if question.Type == dnsmessage.TypeA {
			m.Answers = []dnsmessage.Resource{{
				Header: dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class},
				Body:   &dnsmessage.AResource{A: [4]byte(net.ParseIP(address).To4())},
			}}
		}
		_, _ = socket.WriteTo(must(m.Pack()), from)
	}
}

const largeSize = 1 << 30

func serveSites(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/double":
		fmt.Fprint(w, `{"name": "double", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": {"name": "double",
			"version": "1.0.0", "dist": {"tarball": "https://registry.npmjs.org/double.tgz"}}}}`)
	case "/double.tgz":
		zipped := gzip.NewWriter(w)
		archive := tar.NewWriter(zipped)
		must(0, archive.AddFS(fstest.MapFS{
			"package/package.json": {Data: []byte(`{"name": "double", "version": "1.0.0"}`), Mode: 0o644},
			"package/index.js":     {Data: []byte("module.exports = (n) => 2 * n"), Mode: 0o644},
		}))
		must(0, errors.Join(archive.Close(), zipped.Close()))
	case "/large":
		w.Header().Set("Content-Length", fmt.Sprint(largeSize))
		for piece, sent := bytes.Repeat([]byte("x"), 1<<20), 0; sent < largeSize; sent += len(piece) {
			_, _ = w.Write(piece)
		}
	default:
		_, _ = io.WriteString(w, "served by "+r.Host)
	}
}

// scene is a server whose home has decoys, a repository, and a contained session in a worktree of that.
type scene struct {
	*testing.T
	perchtest.Session
	server     *perchtest.Server
	home, repo gittest.Folder
}

func newScene(t *testing.T, env []string, fields object, script string) *scene {
	if env == nil {
		env = fake.New(t).Env()
	}
	r := &scene{T: t, repo: gittest.New(t, "echo one > a; echo node_modules > .gitignore\n"+script)}
	r.server = perchtest.Start(t, perchtest.Options{Env: append(env, "CLOUD_SECRET=decoy-variable",
		"NODE_EXTRA_CA_CERTS="+internet(), "CURL_CA_BUNDLE="+internet())})
	r.home = gittest.In(t, r.server.Home)
	r.home.Sh("mkdir -p .ssh other .nvm; echo decoy-key > .ssh/id; echo decoy-project > other/a")
	r.home.Sh("echo toolchain > .nvm/tool")
	r.Session = r.open(fields)
	return r
}

func (r *scene) open(fields object) perchtest.Session {
	all := object{"dir": r.repo.Dir, "mode": "contained"}
	maps.Copy(all, fields)
	return r.server.NewSession(all)
}

func (r *scene) checkout() gittest.Folder { return gittest.In(r.T, r.State().Spec.Dir) }

func (r *scene) start(body object) (c commands.ShellCommand) {
	r.Call("POST", r.Path+"/commands", body, &c)
	return c
}

func (r *scene) output(id string) string {
	r.Helper()
	var read commands.CommandOutput
	perchtest.Await(r.T, "a command's end", func() bool {
		r.Call("GET", r.Path+"/commands/"+id, nil, &read)
		return read.Command.Result != nil
	})
	return strings.TrimSpace(string(read.Data))
}

// sh runs one of the person's own commands.
func (r *scene) sh(script string) string {
	r.Helper()
	return r.output(r.start(object{"command": script}).ID)
}

func (r *scene) says(what, got string, want ...string) {
	r.Helper()
	for _, part := range want {
		if absent, not := strings.CutPrefix(part, "!"); strings.Contains(got, absent) == not {
			r.Errorf("%s: want %q in:\n%s", what, part, got)
		}
	}
}

func (r *scene) same(what, got, want string) {
	r.Helper()
	if got = strings.TrimSpace(got); got != want {
		r.Errorf("%s: got %q, want %q", what, got, want)
	}
}

// results is what the agent's calls gave in its last turn.
func (r *scene) results() (all string) {
	last := r.State().TurnNumber()
	for _, e := range r.Events() {
		if payload, _ := e.Payload(); e.Turn == last && e.Kind == (*agents.ToolFinished)(nil).Kind() {
			all += payload.(*agents.ToolFinished).Output.Text + "\n"
		}
	}
	return all
}

func (r *scene) Run(text string) agents.Session {
	r.Helper()
	return r.Session.Run(text)
}
