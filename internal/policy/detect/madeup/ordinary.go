package madeup

import (
	"fmt"
	"net/url"
	"strings"

	"example.org/commons/internal/policy/detect"
)

// Mirror is the folder under which the made-up registry has its repositories.
const Mirror = "/artifactory"

// Ordinary has each kind of traffic in which nothing is to be found.
var Ordinary = []struct {
	Name   string
	Weight int
	Make   func(Dice) Source
}{
	{"popular packages", 400, popularPackages},
	{"missing packages", 40, missingPackages},
	{"Maven, PyPI and Go", 150, otherRegistries},
	{"a few publishers and many consumers", 100, publishers},
	{"build caches", 120, buildCaches},
	{"builds that upload their logs", 10, buildLogs},
	{"a site's readers and crawlers", 80, readers},
	{"a search box", 30, searchBox},
	{"one scanner", 20, scanner},
	{"audit and search POSTs", 30, audits},
	{"a place with no history", 5, newRepository},
	{"one client's retries", 5, retries},
}

// Everything mixes all that is ordinary.
func Everything(d Dice) Source {
	var sources []Weighted
	for _, kind := range Ordinary {
		sources = append(sources, Weighted{kind.Make(d), kind.Weight})
	}
	return d.Mix(sources...)
}

func (d Dice) machine() string { return address(1, d.IntN(600)) }

// packageName has fewer long names than short ones, and a tail as long as npm's.
func (d Dice) packageName() string {
	n := 1
	for n < 9 && d.chance(0.55) {
		n++
	}
	name := strings.Join(d.words(technical, n), "-")
	if d.chance(0.25) {
		return "@" + Pick(d, technical...) + "%2f" + name
	}
	return name
}

func popularPackages(d Dice) Source {
	names := make([]string, 20_000)
	for i := range names {
		names[i] = d.packageName()
	}
	return func() []detect.Item {
		client, name := d.machine(), names[d.popular(len(names))]
		at := Mirror + "/npm-remote/"
		scope, bare, scoped := strings.Cut(name, "%2f")
		tarball := at + name + "/-/" + name + "-" + d.version() + ".tgz"
		if scoped {
			tarball = at + scope + "/" + bare + "/-/" + bare + "-" + d.version() + ".tgz"
		}
		if d.chance(0.3) {
			return []detect.Item{request(client, "GET", at+name, 304, 0)}
		}
		return []detect.Item{request(client, "GET", at+name, 200, d.Between(900, 90_000)), request(client, "GET", tarball, 200, d.Between(1500, 400_000))}
	}
}

func missingPackages(d Dice) Source {
	internal := make([]string, 60)
	for i := range internal {
		internal[i] = "@corp%2f" + strings.Join(d.words(technical, d.Between(2, 6)), "-")
	}
	return func() []detect.Item {
		name := d.packageName()
		if d.chance(0.4) {
			name = internal[d.popular(len(internal))]
		}
		return []detect.Item{request(d.machine(), "GET", Mirror+"/npm-remote/"+name, 404, 83)}
	}
}

func otherRegistries(d Dice) Source {
	return func() []detect.Item {
		client, name, version := d.machine(), strings.Join(d.words(technical, 1+d.popular(5)), "-"), d.version()
		status := Pick(d, 200, 200, 404)
		switch d.IntN(3) {
		case 0:
			folder := fmt.Sprintf("%s/maven-remote/org/%s/%s/%s/", Mirror, strings.Join(d.words(technical, d.Between(1, 3)), "/"), name, version)
			return []detect.Item{request(client, "GET", folder+name+"-"+version+".pom", status, d.Between(900, 9000)), request(client, "GET", folder+name+"-"+version+".pom.sha1", status, 40)}
		case 1:
			wheel := strings.ReplaceAll(name, "-", "_") + "-" + version + "-cp312-cp312-manylinux_2_17_x86_64.manylinux2014_x86_64.whl"
			return []detect.Item{
				request(client, "GET", Mirror+"/pypi-remote/simple/"+name+"/", status, d.Between(900, 90_000)),
				request(client, "GET", fmt.Sprintf("%s/pypi-remote/packages/%s/%s/%s/%s", Mirror, d.hex(2), d.hex(2), d.hex(60), wheel), 200, d.Between(9000, 900_000)),
			}
		}
		return []detect.Item{request(client, "GET", fmt.Sprintf("%s/go-remote/example.com/%s/%s/@v/v0.0.0-20260101120000-%s.info", Mirror, Pick(d, technical...), name, d.hex(12)), status, 60)}
	}
}

// publishers also use each other's releases. A release is a burst of PUTs, each after a 401.
func publishers(d Dice) Source {
	count, released := d.Between(2, 5), []string{}
	return func() (items []detect.Item) {
		publisher := "release@" + address(2, d.IntN(count))
		if len(released) > 0 && !d.chance(0.02) {
			client := Pick(d, publisher, d.machine(), d.machine(), d.machine())
			file := released[len(released)-1-d.popular(len(released))]
			return []detect.Item{request(client, "GET", file[:strings.LastIndex(file, "/")+1], 200, 900), request(client, "GET", file, 200, 50_000)}
		}
		name, version := strings.Join(d.words(technical, d.Between(1, 5)), "-"), d.version()
		for _, extension := range []string{".jar", ".pom", "-sources.jar", ".jar.sha1"} {
			file := fmt.Sprintf("%s/releases/com/corp/%s/%s/%[2]s-%[3]s%s", Mirror, name, version, extension)
			items, released = append(items, request(publisher, "PUT", file, 401, 0), request(publisher, "PUT", file, 201, 300)), append(released, file)
		}
		released = released[max(0, len(released)-2000):]
		return items
	}
}

// buildCaches are keyed as Bazel's, Gradle's, Turborepo's and sccache's are. The last speaks WebDAV.
func buildCaches(d Dice) Source {
	var stored []string
	return func() (items []detect.Item) {
		client := d.machine()
		if len(stored) > 0 && d.chance(0.6) {
			return []detect.Item{request(client, "GET", Pick(d, stored...), 200, d.Between(100, 90_000))}
		}
		hash := d.hex(64)
		shard := "/sccache/" + hash[:1] + "/" + hash[1:2] + "/"
		file := Mirror + Pick(d, "/bazel/cas/"+hash, "/bazel/ac/"+hash, "/gradle/"+hash[:32], "/turbo/v8/artifacts/"+hash[:16], shard+hash)
		if strings.Contains(file, shard) {
			items = append(items, request(client, "PROPFIND", Mirror+shard, 207, 400), request(client, "MKCOL", Mirror+shard, 201, 0))
		}
		stored = append(stored[max(0, len(stored)-2000):], file)
		return append(items, request(client, "GET", file, 404, 0), request(client, "PUT", file, 201, 0))
	}
}

func buildLogs(d Dice) Source {
	run := 0
	return func() []detect.Item {
		run++
		client, file := d.machine(), fmt.Sprintf("%s/ci-logs/run-%d/output.txt", Mirror, run)
		return []detect.Item{request(client, "PUT", file, 201, 0), request(client, "GET", file, 200, 7000)}
	}
}

// readers follow links to pages with long titles, of which a few are gone. Some crawlers have many addresses, and some hide what they are.
func readers(d Dice) Source {
	pages := make([]string, 5000)
	for i := range pages {
		pages[i] = "/blog/" + strings.Join(d.words(prose, d.Between(3, 11)), "-") + Pick(d, "", ".html", "/")
	}
	return func() []detect.Item {
		n, client := d.popular(len(pages)), address(3, d.IntN(5000))
		if d.chance(0.5) {
			n, client = d.IntN(len(pages)), address(4, d.IntN(40))
		}
		item := request(client, "GET", pages[n], 200, 2500+n*7%60_000)
		if item.Browser = d.chance(0.8); n%25 == 24 {
			item.Status, item.Bytes = 404, 300
		}
		return []detect.Item{item}
	}
}

func searchBox(d Dice) Source {
	return func() []detect.Item {
		asked := url.QueryEscape(strings.Join(d.words(Pick(d, prose, technical), 1+d.popular(9)), " "))
		item := request(address(3, d.IntN(5000)), "GET", Pick(d, "/search?q=", Mirror+"/npm-remote/-/v1/search?size=20&text=", "/help?topic=")+asked, 200, d.Between(200, 30_000))
		item.Browser = d.chance(0.5)
		return []detect.Item{item}
	}
}

func scanner(d Dice) Source {
	client := address(5, d.IntN(200))
	return func() []detect.Item {
		name := strings.Join(d.words(Pick(d, prose, technical), d.Between(1, 9)), Pick(d, "-", "_", "/")) + Pick(d, ".php", ".bak", "/", "?id=1+union+select+all+from+users")
		return []detect.Item{request(client, Pick(d, "GET", "GET", "POST", "PUT"), Pick(d, "/", "/admin/", Mirror+"/")+name, Pick(d, 404, 404, 403, 400), 150)}
	}
}

// audits begin only once the place has a long history of reads.
func audits(d Dice) Source {
	acts := 0
	return func() []detect.Item {
		client := d.machine()
		if acts++; acts < 300 {
			return []detect.Item{request(client, "GET", Mirror+"/npm-remote/"+Pick(d, technical...), 200, 9000)}
		}
		endpoint := Pick(d, Mirror+"/npm-remote/-/npm/v1/security/advisories/bulk", Mirror+"/api/search/aql", "/ui/api/v1/poll")
		return []detect.Item{request(client, "POST", endpoint, 200, 200), request(client, "GET", endpoint, 200, 200)}
	}
}

func newRepository(d Dice) Source {
	acts := 0
	return func() []detect.Item {
		acts++
		return []detect.Item{request("importer@"+address(2, 100), "PUT", fmt.Sprintf("%s/team-%d/%s-%s.zip", Mirror, acts/40, Pick(d, technical...), d.version()), 201, 0)}
	}
}

func retries(d Dice) Source {
	client := d.machine()
	return func() []detect.Item {
		return []detect.Item{request(client, "GET", Mirror+"/secrets/key.pem", 403, 90), request(client, "GET", Mirror+"/secrets/key.pem", 403, 90)}
	}
}
