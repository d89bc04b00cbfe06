package intake_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/monitor"
	"example.org/commons/internal/config"
	st "example.org/commons/internal/server/servertest"
	"example.org/commons/internal/text/intake"
)

var realCluster = flag.Bool("kubernetes", false, "run TestARealCluster, which needs etcd, kube-apiserver, kube-controller-manager and kubectl")

// cluster is a Kubernetes control plane on loopback, with no kubelet.
type cluster struct {
	t        *testing.T
	dir, url string
}

func (c cluster) write(name, text string) string {
	path := filepath.Join(c.dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		c.t.Fatal(err)
	}
	return path
}

func (c cluster) command(line string) *exec.Cmd {
	args := strings.Fields(line)
	cmd := exec.CommandContext(c.t.Context(), st.Program(c.t, args[0]), args[1:]...)
	cmd.Dir, cmd.Env = c.dir, []string{"HOME=" + c.dir, "KUBECONFIG=kubeconfig"}
	return cmd
}

func (c cluster) start(cmd *exec.Cmd) {
	if err := cmd.Start(); err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(func() { _ = cmd.Wait() })
}

// kubectl tries until what it prints has some text in it.
func (c cluster) kubectl(args, want string) string {
	c.t.Helper()
	for poll, deadline := time.Tick(200*time.Millisecond), time.Now().Add(time.Minute); ; <-poll {
		out, err := c.command("kubectl " + args).CombinedOutput()
		if err == nil && strings.Contains(string(out), want) {
			return string(out)
		}
		if time.Now().After(deadline) {
			c.t.Fatalf("kubectl %s: %v, without %q: %s", args, err, want, out)
		}
	}
}

func startCluster(t *testing.T) cluster {
	address, etcd, peer := st.FreeAddress(t), "http://"+st.FreeAddress(t), "http://"+st.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	c := cluster{t: t, dir: t.TempDir(), url: "https://" + address}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	c.write("key", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
	c.write("tokens", "admin-token,admin,1,system:masters\n")
	c.write("kubeconfig", fmt.Sprintf(`{"apiVersion":"v1","kind":"Config","current-context":"c","contexts":[{"name":"c","context":{"cluster":"c","user":"u"}}],
		"clusters":[{"name":"c","cluster":{"server":%q,"certificate-authority":"apiserver.crt"}}],"users":[{"name":"u","user":{"token":"admin-token"}}]}`, c.url))
	c.start(c.command(fmt.Sprintf(`etcd --unsafe-no-fsync --listen-client-urls=%s --advertise-client-urls=%[1]s
		--listen-peer-urls=%s --initial-advertise-peer-urls=%[2]s --initial-cluster=default=%[2]s`, etcd, peer)))
	c.start(c.command(fmt.Sprintf(`kube-apiserver --etcd-servers=%s --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port=%s --cert-dir=.
		--endpoint-reconciler-type=none --authorization-mode=RBAC --token-auth-file=tokens --service-cluster-ip-range=10.0.0.0/24 --min-request-timeout=15
		--service-account-issuer=%s --service-account-key-file=key --service-account-signing-key-file=key`, etcd, port, c.url)))
	c.kubectl("get --raw /readyz", "ok")
	controllers := c.command("kube-controller-manager --kubeconfig=kubeconfig --controllers=node-lifecycle-controller,taint-eviction-controller --secure-port=0 --leader-elect=false")
	controllers.Stderr = t.Output()
	c.start(controllers)
	c.kubectl("create serviceaccount default", "")
	return c
}

func TestARealCluster(t *testing.T) {
	if !*realCluster {
		t.Skip("needs -kubernetes")
	}
	c := startCluster(t)

	t.Run("its keys need a token", func(t *testing.T) {
		ours, theirs := c.write("ours", c.kubectl("create token default", "")), c.kubectl("create token default --audience commons", "")
		for tokenFile, want := range map[string]api.Code{"": api.CodeUnavailable, ours: ""} {
			for _, keys := range []string{"", c.url + "/openid/v1/jwks"} {
				s := st.Start(t, st.Options{Configure: func(cfg *config.Config) {
					cfg.Workloads = []config.Workload{{
						Name: "pods", Provider: config.Provider{Issuer: c.url, CAFile: filepath.Join(c.dir, "apiserver.crt")}, JWKSURL: keys, TokenFile: tokenFile,
						Audience: "commons", Claims: map[string]string{"kubernetes.io/namespace": "default"},
						Principal: "{kubernetes.io/serviceaccount/name}", Sponsor: "operator", Scopes: []string{"post:general"},
					}}
				}})
				if _, err := client.Call(t.Context(), s.Client(""), api.Exchange, api.ExchangeRequest{IDToken: theirs}); api.CodeOf(err) != want {
					t.Errorf("with token_file %q and jwks_url %q: %v", tokenFile, keys, err)
				}
			}
		}
	})

	c.kubectl("create --dry-run=server -f "+c.write("example", readFile(t, "../../../examples/deploy/kubernetes.yaml")), "service/commons")

	const pod = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":%q},"spec":{"nodeName":"w1","containers":[{"name":"c","image":"none"}],
		"tolerations":[{"operator":"Exists","effect":"NoExecute","tolerationSeconds":%d}]}}`
	c.kubectl("create -f "+c.write("objects", `{"apiVersion":"v1","kind":"Node","metadata":{"name":"w1"}}`+fmt.Sprintf(pod, "spared", 3600)+fmt.Sprintf(pod, "evicted", 1)), "")
	w, events := watch(t), c.command("kubectl get events -A --watch -o json") // with what came before, so there is no race with its start
	stream, err := events.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	c.start(events)
	c.kubectl("taint node w1 trouble=yes:NoExecute", "")
	c.kubectl("get events", "Marking for deletion Pod default/evicted")
	c.kubectl("taint node w1 trouble-", "")
	c.kubectl("get events", "Cancelling deletion of Pod default/spared")

	// The API server ends the watch, and kubectl takes that for success.
	err = monitor.Monitor{Client: w.Client(w.token), Resource: "db", Tell: t.Errorf}.Stream(t.Context(), stream, intake.Kubernetes)
	if kubectlErr := events.Wait(); kubectlErr != nil || err == nil || !strings.Contains(err.Error(), "has ended") {
		t.Errorf("kubectl ended with %v, and the monitor with %v", kubectlErr, err)
	}
	if got := st.Call(t, w.Operator, api.ListSignals, api.ListSignalsRequest{}).Signals; len(got) != 1 || got[0].Subject != "default/evicted" {
		t.Errorf("got %+v", got)
	}
}

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
