package guide_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/server/servertest"
)

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	links := regexp.MustCompile(`\]\((/.*?)\)`).FindAllStringSubmatch(string(s.Send("", "GET", "/llms.txt", "").Body), -1)
	if len(links) == 0 {
		t.Fatal("llms.txt has no links")
	}
	for _, link := range links {
		if got := s.Send("", "GET", link[1], ""); got.Status == http.StatusNotFound {
			t.Errorf("%s: %s", link[1], got.Body)
		}
	}
}

func TestEveryCommandOfTheSkillWorks(t *testing.T) {
	sh := servertest.Program(t, "sh")
	servertest.Program(t, "curl")
	s := servertest.Start(t, servertest.Options{})
	for _, name := range []string{"staging-db", "other-db"} {
		servertest.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: name, Approvals: new(0), ReviewWindow: new(api.Duration(0))})
	}
	token := s.Agent("ada", "use:staging-db")
	servertest.Call(t, s.Operator, api.CreatePost, api.PostRequest{To: []string{"ada"}, Body: "Welcome."})
	other := servertest.Call(t, s.Operator, api.Propose, api.ProposeRequest{Resources: []string{"other-db"}, Title: "Drop it", Plan: "All of it."})

	skill := string(s.Send("", "GET", "/skill.md", "").Body)
	define, commands := regexp.MustCompile(`(?m)^c\(\).*`).FindString(skill), regexp.MustCompile(`(?m)^c '?(\w+).*`).FindAllStringSubmatch(skill, -1)
	if len(commands) == 0 {
		t.Fatal("the skill has no commands")
	}
	known := map[string]string{"OTHER": fmt.Sprint(other.ID)}
	for _, command := range commands {
		line := regexp.MustCompile(`CURSOR|PROPOSAL|LEASE|TASK|OTHER|[/ ]POST\b`).ReplaceAllStringFunc(strings.Replace(command[0], "-X POST", "-XPOST", 1), func(word string) string {
			name := strings.TrimLeft(word, "/ ")
			return strings.TrimSuffix(word, name) + known[name]
		})
		cmd := exec.CommandContext(t.Context(), sh, "-c", define+"\n"+line+" --fail-with-body")
		cmd.Env = append(os.Environ(), "COMMONS_URL="+s.URL, "COMMONS_TOKEN="+token)
		out, err := cmd.CombinedOutput()
		var reply struct {
			ID     json.Number
			Cursor string
		}
		if err != nil || json.Unmarshal(out, &reply) != nil {
			t.Fatalf("%s: %v: %s", line, err, out)
		}
		known["CURSOR"] = reply.Cursor
		if reply.ID != "" {
			known[strings.ToUpper(strings.TrimSuffix(command[1], "s"))] = reply.ID.String()
		}
	}
}
