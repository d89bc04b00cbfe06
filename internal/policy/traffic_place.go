package policy

import "strings"

// TrafficPlace gives the place that an item of traffic is counted under: its host and up to two folders. A statement has none.
// A place that is too long loses whole folders, so that no secret is cut in half before it is masked.
func TrafficPlace(what string) string {
	const folders, longest = 2, 200
	method, target, _ := strings.Cut(what, " ")
	if end := strings.IndexAny(target, "?#; "); end >= 0 {
		target = target[:end]
	}
	host := 0
	switch {
	case method == "CONNECT":
		host = len(target)
	case strings.HasPrefix(target, "http://"), strings.HasPrefix(target, "https://"):
		host = strings.Index(target, "//") + 2
		name, _, _ := strings.Cut(target[host:], "/")
		host += len(name)
	case !strings.HasPrefix(target, "/"), strings.HasPrefix(target, "/*"):
		return ""
	}
	if host > longest {
		return ""
	}
	end := min(host+1, len(target))
	for range folders {
		i := strings.IndexByte(target[end:], '/')
		if i < 0 || end+i >= longest {
			break
		}
		end += i + 1
	}
	return target[:end]
}
