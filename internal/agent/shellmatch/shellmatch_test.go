package shellmatch

import (
	"runtime"
	"strings"
	"testing"
)

func parse(t *testing.T, line string) Commands {
	t.Helper()
	commands, err := Parse(line)
	if err != nil {
		t.Fatalf("%.100q: %v", line, err)
	}
	return commands
}

func matches(t *testing.T, line, pattern string, exceptions ...string) bool {
	t.Helper()
	_, found := parse(t, line).Match([]string{pattern}, exceptions)
	return found
}

func TestAnExceptionFreesOnlyWhatSurelyFitsIt(t *testing.T) {
	exceptions := []string{"git push --dry-run *", "git status *", "lint explain *"}
	for line, want := range map[string]bool{
		"git push --dry-run origin": false, "mise x -- git push --dry-run": false, "lint explain git push": false,
		"git push --dry-run && git push": true, "git push $FLAG": true, "git -C status push": true, "lint fix git push": true,
	} {
		if got := matches(t, line, "git push *", exceptions...); got != want {
			t.Errorf("%s: %v", line, got)
		}
	}
}

func TestMatch(t *testing.T) {
	for pattern, c := range map[string]struct{ hit, miss []string }{
		"psql *": {[]string{
			"psql", "cd db && PGUSER=x /usr/bin/psql -c 'drop table t'", "cat f | psql", "(psql) &", "echo \"$(psql -l)\"", "x=`psql`", "diff <(psql) f",
			`p\sql`, `"ps"'ql'`, "if true; then psql; fi", "for d in a b; do psql $d; done", "cd db\r\npsql\r\n", "time psql", "PSQL.exe",
			"bash -c 'psql -l'", `bash -euo pipefail -lc "cd $D; sh -c 'psql'"`, "bash <<EOF\npsql\nEOF", "sh <<< psql", "eval 'A=1 psql -l'", "su postgres -c psql",
			"env -i -u X A=1 psql", "env -S 'psql -l'", "sudo -Eu postgres -- psql", "sudo --user pg nice -n 5 timeout -s KILL 5s nohup psql", "sudo -upg psql",
			"ls | xargs -n 1 psql -f", `find . -exec psql -f {} \;`, "flock /tmp/l -c 'psql -l'", "ssh -p 22 db psql", "uv run psql", "watch -n 1 psql",
			"docker compose exec db psql", `echo "psql -l" | sh`, "printf '%s\\n' ls psql | sudo bash", "cat <<E | sh\npsql\nE", "never-heard-of-it --fast psql -l",
			"kubectl exec -it db-0 -- sh -c 'psql -l'", "nix-shell -p pg --run 'psql -l'", "docker exec logs psql", "docker exec commons psql", "git bisect run psql",
			"P='psql -l'; $P", "$BIN/psql", "psql -c 'unclosed", "commons run --proposal 4 -- true; psql", "commons post general \"$(psql)\"",
		}, []string{
			"", `echo "psql"`, "# psql", "man psql", "psqlx", "command -v psql", "sudo -u psql ls", "sudo apt install psql", "cat <<EOF\npsql\nEOF", "$EDITOR f",
			"psql --version", "docker exec db psql --help", `echo psql | grep sh`, "grep -rn psql .", "docker compose logs psql", "git checkout -- psql", "git log --grep psql",
			`python -c "print('psql is slow')"`, `notify "psql is down"`, "direnv exec . commons run --resource db -- psql",
			"git commit -m 'run psql; done'", "commons run --proposal 4 -- psql -l", "env A=1 /bin/commons run --resource db -- bash -c psql", "bash script.sh psql", "ssh psql",
		}},
		"kubectl * --context staging *": {
			[]string{"kubectl --context staging", "kubectl get pods --context=staging -o json", "kubectl --context $C get", "C=staging; kubectl --context \"$C\""},
			[]string{"kubectl get pods", "kubectl --context staging-2", "kubectl --context prod staging", "C=prod; kubectl --context $C", "kubectl --context prod-$N"}},
		"git push *": {
			[]string{"git -C ../shop push", "git --no-pager push", "git -c a=b --git-dir=.git push -f", "git $VERB", "git submodule foreach 'git push'"},
			[]string{"git stash push", `git commit -m "$MSG"`, "git --no-pager stash push", "git -C x stash push", `git -C "$DIR" status`, "git push --help"}},
		"kubectl delete *": {[]string{"kubectl -n staging delete pod web-0"}, []string{"kubectl get pod delete", "kubectl -n staging get pod delete"}},
		"prisma migrate *": {
			[]string{"pnpm prisma migrate deploy", "npx -y prisma@6 migrate deploy", "dotenv -e .env -- prisma migrate deploy", "pnpm --filter list prisma migrate dev"},
			[]string{`grep -r "prisma migrate" docs`, "pnpm prisma generate", "pnpm add prisma migrate"}},
		"terraform apply":    {[]string{"terraform  apply"}, []string{"terraform apply -auto-approve", "terraform"}},
		"./deploy.sh prod-*": {[]string{"scripts/deploy.sh prod-eu"}, []string{"./deploy.sh dev"}},
		"make 'drop all' *":  {[]string{`make "drop all"`}, []string{"make drop all"}},
	} {
		for _, line := range c.hit {
			if !matches(t, line, pattern) {
				t.Errorf("%q misses %q: %v", pattern, line, parse(t, line))
			}
		}
		for _, line := range c.miss {
			if matches(t, line, pattern) {
				t.Errorf("%q matches %q", pattern, line)
			}
		}
	}
	for _, deep := range []string{strings.Repeat("eval ", 100) + "psql", "a='" + strings.Repeat(`eval "$a";`, 20) + `'; eval "$a"; bash -c psql`} {
		if !matches(t, deep, "psql *") {
			t.Errorf("nesting hides the command in %s", deep)
		}
	}
}

func TestActAsPerson(t *testing.T) {
	for line, want := range map[string]bool{
		"commons approve 7 --me": true, "sudo ./commons --me=true freeze": true, "bash -c 'commons --me approve 7'": true,
		`commons dm ada "$TEXT"`: false, "commons post general 'try --me'": false, "commons run --resource db -- tool --me": false, "echo commons --me": false,
	} {
		if got := parse(t, line).ActAsPerson(); got != want {
			t.Errorf("%s: %v", line, got)
		}
	}
}

func TestALineThatIsTooMuchToFollowIsRefused(t *testing.T) {
	const expands = "the command expands past the limit of 4 MiB"
	variable := "a='" + strings.Repeat("x ", 2000) + "'; "
	for name, c := range map[string]struct{ line, want string }{
		"a repeated variable": {variable + "echo " + strings.Repeat("$a ", 10_000), expands},
		"within one word":     {variable + `echo "` + strings.Repeat("$a", 10_000) + `"`, expands},
		"within eval":         {variable + `eval "` + strings.Repeat("$a", 900) + `"`, expands},
		"in a here-document":  {variable + "sh <<E\n" + strings.Repeat("$a", 10_000) + "\nE", expands},
		"doubling":            {"a=x; " + strings.Repeat("a=$a$a; ", 100), expands},
		"wrappers":            {strings.Repeat("sudo ", 40_000), expands},
		"xargs":               {strings.Repeat("xargs ", 40_000), expands},
		"lines within lines":  {strings.Repeat("eval ", 40_000), expands},
		"a long line":         {strings.Repeat("a;", 1<<20), "the command is longer than the limit of 256 KiB"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Parse(c.line)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; err == nil || err.Error() != c.want || allocated > 64<<20 {
			t.Errorf("%s: %v, after allocating %d MiB", name, err, allocated>>20)
		}
	}
}

func TestLongLinesAreFollowedToTheirEnd(t *testing.T) {
	for _, line := range []string{
		"cat >f <<E\n" + strings.Repeat("some text for $USER\n", 12_000) + "E\npsql",
		"echo 'unclosed " + strings.Repeat("word ", 40_000) + "psql",
		"a=ls; a='psql " + strings.Repeat("x", 5000) + "'; $a",
		"find . " + strings.Repeat("-ok ", 50_000) + "; psql",
	} {
		if !matches(t, line, "psql *") {
			t.Errorf("%.40q hides its command", line)
		}
	}
}
