package policy

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"example.org/commons/api"
	"example.org/commons/internal/text/words"
)

const maxPath = 1024

// Paths are files or folders within a resource. None means all of it.
type Paths []string

// ParsePaths cleans paths, so that one file has one spelling.
func ParsePaths(field string, in []string) (Paths, error) {
	var out Paths
	whole := false
	for _, p := range in {
		if p = strings.TrimSpace(p); p == "" {
			continue
		}
		p, err := cleanPath(field, p)
		p = strings.TrimSuffix(strings.TrimSuffix(p, "/**"), "/*")
		switch {
		case err != nil:
			return nil, err
		case p == "." || p == "*" || p == "**":
			whole = true
		case strings.Contains(p, "*"):
			return nil, api.Invalid(field, "has a pattern; name each file or folder instead")
		case p != strings.TrimSpace(p):
			return nil, api.Invalid(field, "has a space beside a slash at the start or end of a path; remove one of them")
		default:
			out = append(out, p)
		}
	}
	if whole {
		return nil, nil
	}
	slices.Sort(out)
	return slices.Compact(out), nil
}

func cleanPath(field, p string) (string, error) {
	switch p = path.Clean(strings.TrimLeft(strings.ReplaceAll(p, `\`, "/"), "/")); {
	case len(p) > maxPath:
		return "", api.Invalid(field, "has a path longer than %d bytes", maxPath)
	case p == ".." || strings.HasPrefix(p, "../"):
		return "", api.Invalid(field, "has a path that leaves the resource")
	case strings.ContainsFunc(p, unicode.IsControl):
		return "", api.Invalid(field, "has a path with a control character")
	}
	return p, nil
}

func within(p, folder string) bool {
	rest, ok := strings.CutPrefix(p, folder)
	return ok && (rest == "" || rest[0] == '/')
}

// Cover reports whether everything in other lies within ps.
func (ps Paths) Cover(other Paths) bool {
	if len(ps) == 0 || len(other) == 0 {
		return len(ps) == 0
	}
	return !slices.ContainsFunc(other, func(o string) bool {
		return !slices.ContainsFunc(ps, func(p string) bool { return within(o, p) })
	})
}

// Overlap reports whether ps and other have a file in common.
func (ps Paths) Overlap(other Paths) bool {
	if len(ps) == 0 || len(other) == 0 {
		return true
	}
	return slices.ContainsFunc(other, func(o string) bool {
		return slices.ContainsFunc(ps, func(p string) bool { return within(o, p) || within(p, o) })
	})
}

// In names ps within a resource, for a sentence.
func (ps Paths) In(resource string) string {
	if len(ps) == 0 {
		return resource
	}
	quoted := make([]string, len(ps))
	for i, p := range ps {
		quoted[i] = words.Quote(p)
	}
	return words.List(quoted, "and") + " in " + resource
}
