package main

import (
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

func TestEverySystemStoresPosts(t *testing.T) {
	if _, err := exec.LookPath("redis-server"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs redis-server")
	}
	postgres, systems := os.Getenv("COMMONS_TEST_POSTGRES"), []string{"Commons", "NATS", "Redis"}
	if postgres != "" || os.Getenv("CI") != "" {
		systems = append(systems, "on Postgres")
	}
	var out strings.Builder
	if err := run([]string{"-dir", t.TempDir(), "-postgres", postgres, "-rounds", "1", "-duration", "300ms", "posts-64"}, &out); err != nil {
		t.Fatal(err)
	}
	for _, system := range systems {
		if !regexp.MustCompile(system + ` +posts +[1-9]`).MatchString(out.String()) {
			t.Errorf("%s has no rate in:\n%s", system, &out)
		}
	}
}

func TestAnUnknownTrialIsRefused(t *testing.T) {
	if err := run([]string{"post"}, nil); err == nil || !strings.Contains(err.Error(), "posts-64") {
		t.Fatalf("got %v, which does not list the trials", err)
	}
}

func TestTheGatewayAndItsPeersAreMeasured(t *testing.T) {
	postgres := os.Getenv("COMMONS_TEST_POSTGRES")
	for _, program := range []string{"nginx", "squid", "wrk", "pgbouncer", "pgbench"} {
		if _, err := exec.LookPath(program); (err != nil || postgres == "" || runtime.GOOS != "linux") && os.Getenv("CI") == "" {
			t.Skip("needs Linux, COMMONS_TEST_POSTGRES and " + program)
		}
	}
	var out strings.Builder
	if err := run([]string{"-dir", t.TempDir(), "-postgres", postgres, "-rounds", "1", "-duration", "300ms", "-tunnels", "100", "proxy", "tunnels", "pgbench"}, &out); err != nil {
		t.Fatal(err)
	}
	for _, row := range []string{"Commons +requests", "Squid +requests", "Commons +queries", "PgBouncer +queries", "HTTP/2 +memory added, at the peak"} {
		if !regexp.MustCompile(row + ` +[1-9]`).MatchString(out.String()) {
			t.Errorf("%s has no figure in:\n%s", row, &out)
		}
	}
}

func TestScanAndItsPeerAreMeasured(t *testing.T) {
	if _, err := exec.LookPath("goaccess"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs goaccess")
	}
	var out strings.Builder
	if err := run([]string{"-dir", t.TempDir(), "-rounds", "1", "-lines", "5000", "scan", "scan-all-new"}, &out); err != nil {
		t.Fatal(err)
	}
	if rates := regexp.MustCompile(`(Commons|GoAccess) +lines +[1-9]`).FindAllString(out.String(), -1); len(rates) != 3 {
		t.Errorf("there are not three rates in:\n%s", &out)
	}
}
