package detect

import (
	"net/url"
	"strings"
)

const (
	// deepest is the most folders of a path that are told apart.
	deepest = 10
	// longestTarget is how much of a target is looked at, and longestSample how much is kept.
	longestTarget = 2048
	longestSample = 400
	// longestName is for a client and a host. A log has whatever was sent as either.
	longestName = 256
)

// request is an item with its target taken apart, and what the detectors have made of it so far.
type request struct {
	Item
	order   uint64
	client  key
	parts   []string // the path's segments, as they were sent
	query   string
	folders []key // of the root, and of the path up to each segment
	path    key
	slashed bool // the path ends with a slash

	isNew, writes bool
	readsAFile    bool
	isWordy       bool
	bearsOnABoard bool
	// mayBeShortMessage says nothing for or against a board, which has some messages that are too short to count.
	mayBeShortMessage bool
	countedIn         *finding
}

func (r *request) segments() int { return len(r.parts) }

func (r *request) read(it Item, order uint64) {
	it.Target = it.Target[:min(len(it.Target), longestTarget)]
	it.Client, it.Host = shortName(it.Client), shortName(it.Host)
	*r = request{Item: it, order: order, client: noKey.with(it.Client), parts: r.parts[:0], folders: r.folders[:0]}
	path, query, _ := strings.Cut(it.Target, "?")
	if folder, ok := listedByQuery(query); ok && it.reads() {
		path, query = path+"/"+folder+"/", ""
	}
	path, _, _ = strings.Cut(ownPath(path), ";")
	r.query, r.slashed = query, strings.HasSuffix(path, "/")
	r.path = noKey.with(it.Resource).with(it.Host)
	r.folders = append(r.folders, r.path)
	for path = strings.TrimLeft(path, "/"); path != ""; path = strings.TrimLeft(path, "/") {
		part := path
		if path = ""; len(r.parts) < deepest-1 {
			part, path, _ = strings.Cut(part, "/")
		}
		r.path = r.path.with(unescape(part))
		r.parts, r.folders = append(r.parts, part), append(r.folders, r.path)
	}
}

func shortName(name string) string {
	if len(name) <= longestName {
		return name
	}
	return strings.ToValidUTF8(name[:longestName], "")
}

// placeAt gives the path of the folder at a depth.
func (r *request) placeAt(depth int) string {
	if depth == 0 {
		return "/"
	}
	return "/" + strings.Join(r.parts[:depth], "/") + "/"
}

// otherDoors are the paths at which Artifactory and Nexus list a repository, beside its own.
var otherDoors = [][2]string{
	{"/api/storage/", "/"}, {"/artifactory/list/", "/artifactory/"}, {"/service/rest/repository/browse/", "/repository/"},
}

func ownPath(path string) string {
	for _, door := range otherDoors {
		if before, after, found := strings.Cut(path, door[0]); found && strings.Count(before, "/") <= 1 {
			return before + door[1] + after
		}
	}
	return path
}

// listedByQuery gives the folder of a listing in the manner of S3.
func listedByQuery(query string) (string, bool) {
	if !strings.Contains(query, "prefix=") {
		return "", false
	}
	values, _ := url.ParseQuery(query) // it gives what it could read
	prefix := values.Get("prefix")
	return prefix, prefix != "" && (strings.HasSuffix(prefix, "/") || values.Has("list-type") || values.Has("delimiter"))
}

// unescape leaves a text as it is if an escape in it is broken.
func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}
