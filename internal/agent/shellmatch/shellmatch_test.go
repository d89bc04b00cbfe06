package shellmatch

import (
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	for pattern, c := range map[string]struct{ hit, miss []string }{
		"psql *": {[]string{
			"psql", "cd db && PGUSER=x /usr/bin/psql -c 'drop table t'", "cat f | psql", "(psql) &", "echo \"$(psql -l)\"", "x=`psql`", "diff <(psql) f",
			`p\sql`, `"ps"'ql'`, "if true; then psql; fi", "for d in a b; do psql $d; done", "cd db\r\npsql\r\n", "time psql", "PSQL.exe",
			"bash -c 'psql -l'", `bash -euo pipefail -lc "cd $D; sh -c 'psql'"`, "bash <<EOF\npsql\nEOF", "sh <<< psql", "eval 'A=1 psql -l'", "su postgres -c psql",
			"env -i -u X A=1 psql", "env -S 'psql -l'", "sudo -Eu postgres -- psql", "sudo --user pg nice -n 5 timeout -s KILL 5s nohup psql", "sudo -upg psql",
			"ls | xargs -n 1 psql -f", `find . -exec psql -f {} \;`, "flock /tmp/l -c 'psql -l'", "ssh -p 22 db psql", "uv run psql", "watch -n 1 psql",
			"P='psql -l'; $P", "$BIN/psql", "psql -c 'unclosed", "commons run --proposal 4 -- true; psql", "commons post general \"$(psql)\"",
		}, []string{
			"", `echo "psql"`, "# psql", "man psql", "psqlx", "command -v psql", "sudo -u psql ls", "sudo apt install psql", "cat <<EOF\npsql\nEOF", "$EDITOR f",
			"git commit -m 'run psql; done'", "commons run --proposal 4 -- psql -l", "env A=1 /bin/commons run --resource db -- bash -c psql", "bash script.sh psql", "ssh psql",
		}},
		"kubectl * --context staging *": {
			[]string{"kubectl --context staging", "kubectl get pods --context=staging -o json", "kubectl --context $C get", "C=staging; kubectl --context \"$C\""},
			[]string{"kubectl get pods", "kubectl --context staging-2", "kubectl --context prod staging", "C=prod; kubectl --context $C", "kubectl --context prod-$N"}},
		"terraform apply":    {[]string{"terraform  apply"}, []string{"terraform apply -auto-approve", "terraform"}},
		"./deploy.sh prod-*": {[]string{"scripts/deploy.sh prod-eu"}, []string{"./deploy.sh dev"}},
		"make 'drop all' *":  {[]string{`make "drop all"`}, []string{"make drop all"}},
	} {
		for _, line := range c.hit {
			if !Parse(line).Match(pattern) {
				t.Errorf("%q misses %q: %q", pattern, line, Parse(line))
			}
		}
		for _, line := range c.miss {
			if Parse(line).Match(pattern) {
				t.Errorf("%q matches %q", pattern, line)
			}
		}
	}
	for _, deep := range []string{strings.Repeat("eval ", 100) + "psql", "a='" + strings.Repeat(`eval "$a";`, 20) + `'; eval "$a"; bash -c psql`} {
		if !Parse(deep).Match("psql *") {
			t.Errorf("nesting hides the command in %s", deep)
		}
	}
}

func TestActAsPerson(t *testing.T) {
	for line, want := range map[string]bool{
		"commons approve 7 --me": true, "sudo ./commons --me=true freeze": true, "bash -c 'commons --me approve 7'": true,
		`commons dm ada "$TEXT"`: false, "commons post general 'try --me'": false, "commons run --resource db -- tool --me": false, "echo commons --me": false,
	} {
		if got := Parse(line).ActAsPerson(); got != want {
			t.Errorf("%s: %v", line, got)
		}
	}
}
