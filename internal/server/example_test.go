package server_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.org/commons/internal/config"
	"example.org/commons/internal/server/servertest"
)

func TestTheKubernetesExampleAnswersToItsService(t *testing.T) {
	example, err := os.ReadFile("../../examples/deploy/kubernetes.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var settings []string
	for _, line := range regexp.MustCompile(`(?m)^#   (\w+ = .*|\[\w+\])$`).FindAllStringSubmatch(string(example), -1) {
		settings = append(settings, line[1])
	}
	file := filepath.Join(t.TempDir(), "commons.toml")
	if err := os.WriteFile(file, []byte(strings.Join(settings, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	given, err := config.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	s := servertest.Start(t, servertest.Options{Configure: func(c *config.Config) { c.PublicURL, c.AllowedHosts = given.PublicURL, given.AllowedHosts }})
	service := regexp.MustCompile(`kind: Service\nmetadata:\n  name: (\S+)`).FindStringSubmatch(string(example))[1]
	for domain, want := range map[string]int{"": 200, ".default": 200, ".default.svc": 200, ".default.svc.cluster.local": 200, ".example.net": 403} {
		if got := s.Send(s.Token, http.MethodGet, "/v1/status", "", "Host", service+domain+":7420"); got.Status != want {
			t.Errorf("%s: got %d, want %d", service+domain, got.Status, want)
		}
	}
}
