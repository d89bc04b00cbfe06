package policy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy/detect"
)

// Finding is what the detectors have found, as it is kept beside its alert.
type Finding struct {
	api.Finding
	ID       int64
	Space    string // whose stewards may see it
	Revision int64
	Expected int64 // the event that marked its place so
}

// OfFinding gives the space that a finding is of: its resource's, or else the one that all who take part are members of.
func (spaces SpaceNames) OfFinding(f api.Finding) string {
	if space := spaces.Of(f.Resource); space != "" || len(f.Participants) == 0 {
		return space
	}
	space := spaces.Of(f.Participants[0].Client)
	if slices.ContainsFunc(f.Participants, func(p api.Participant) bool { return p.Family == "" || !Owns(space, p.Client) }) {
		return ""
	}
	return space
}

// MayExpect says whether a may have the finding's place stay quiet, or undo that. It does so for all who use the resource.
func (f Finding) MayExpect(a Actor) error { return a.NeedSteward(a.SpaceOf(f.Resource)) }

// FindingKey gives the key of a finding's alert. A finding can change its kind and its place, so neither is in it.
func FindingKey(resource string, id int64) string { return resource + " " + strconv.FormatInt(id, 10) }

// ResourceOfFinding reads that key.
func ResourceOfFinding(key string) string {
	resource, _, _ := strings.Cut(key, " ")
	return resource
}

// FindingEndsAfter is the quiet that ends a finding's alert.
func FindingEndsAfter(kind api.AlertKind) time.Duration {
	if kind == api.AlertProbing {
		return detect.ProbingEndsAfter
	}
	return day
}

func isBoard(f api.Finding) bool {
	return f.Kind == api.AlertSharedDrop || f.Kind == api.AlertNamesAsMessages
}

// contains reports whether a place is another, or a folder around it.
func contains(outer, inner string) bool {
	return strings.HasPrefix(strings.TrimSuffix(inner, "/")+"/", strings.TrimSuffix(outer, "/")+"/")
}

func sameSite(a, b api.Finding) bool { return a.Resource == b.Resource && a.Host == b.Host }

// Is reports whether a node has found what f is, at a later or an earlier stage. Each node
// has detectors of its own, and one that has started again has seen only what is still on record.
func (f Finding) Is(seen api.Finding) bool {
	kept := f.Finding
	switch {
	case !sameSite(kept, seen) || kept.Stored != seen.Stored || (kept.Kind == api.AlertProbing) != (seen.Kind == api.AlertProbing):
		return false
	case kept.Kind == api.AlertProbing:
		return kept.Family == seen.Family && kept.Place == seen.Place &&
			seen.BeganAt.Sub(kept.LastAt) < detect.ProbingEndsAfter && kept.BeganAt.Sub(seen.LastAt) < detect.ProbingEndsAfter
	case isBoard(kept) && !isBoard(seen): // the board's first writes
		return contains(seen.Place, kept.Place) && !kept.BeganAt.After(seen.LastAt) && !seen.LastAt.After(kept.LastAt)
	case !isBoard(kept) && isBoard(seen):
		return contains(kept.Place, seen.Place) && !seen.BeganAt.After(kept.LastAt)
	}
	widened := kept.BeganAt.Equal(seen.BeganAt) && kept.First == seen.First && (contains(kept.Place, seen.Place) || contains(seen.Place, kept.Place))
	return kept.Place == seen.Place || widened
}

// Quiets reports whether f's place is expected, and seen is no more than that.
// To expect writes is not to expect a board, and a board says nothing of probing.
func (f Finding) Quiets(seen api.Finding) bool {
	switch {
	case f.Expected == 0 || !sameSite(f.Finding, seen):
		return false
	case f.Kind == api.AlertProbing || seen.Kind == api.AlertProbing:
		return f.Kind == seen.Kind && f.Family == seen.Family && f.Place == seen.Place
	}
	return contains(f.Place, seen.Place) && (isBoard(f.Finding) || !isBoard(seen))
}

// MergeFindings gives all that two sights of one finding have, and reports whether the second adds anything.
func MergeFindings(kept, seen api.Finding) (api.Finding, bool) {
	switch {
	case isBoard(seen) && !isBoard(kept): // of whose writers some may have had nothing to do with it
		return seen, true
	case isBoard(kept) && !isBoard(seen), !seen.LastAt.After(kept.LastAt) && seen.Requests <= kept.Requests:
		return kept, false
	case !seen.BeganAt.After(kept.BeganAt) && seen.Requests >= kept.Requests:
		seen.NoticedAt = kept.NoticedAt
		return seen, true
	}
	out := kept
	out.LastAt = latest(kept.LastAt, seen.LastAt)
	out.Participants = mergeParticipants(kept.Participants, seen.Participants)
	out.Clients = len(out.Participants)
	out.Timeline = detect.JoinTimelines(kept.Timeline, seen.Timeline)
	out.Requests = 0
	for _, s := range out.Timeline {
		out.Requests += s.Requests
	}
	out.Samples = mergeSamples(kept.Samples, seen.Samples)
	return out, out.LastAt.After(kept.LastAt)
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func mergeParticipants(kept, seen []api.Participant) []api.Participant {
	merged, places := slices.Clone(kept), make(map[string]int, len(kept))
	for i, p := range kept {
		places[p.Client] = i
	}
	for _, p := range seen {
		i, known := places[p.Client]
		if !known {
			merged = append(merged, p)
			continue
		}
		merged[i].Sent, merged[i].Read, merged[i].Family = max(merged[i].Sent, p.Sent), max(merged[i].Read, p.Read), cmp.Or(merged[i].Family, p.Family)
	}
	return merged
}

// mergeSamples keeps the first and the latest.
func mergeSamples(kept, seen []api.Sample) []api.Sample {
	merged := slices.Clone(kept)
	for _, s := range seen {
		if len(kept) == 0 || s.At.After(kept[len(kept)-1].At) {
			merged = append(merged, s)
		}
	}
	if len(merged) <= 2*detect.SamplesAtEachEnd {
		return merged
	}
	return slices.Delete(merged, detect.SamplesAtEachEnd, len(merged)-detect.SamplesAtEachEnd)
}

// Denials gives the patterns that refuse a finding's place, or none where no pattern says just that.
// Where reads were usual, only writes are refused.
func (f Finding) Denials() (patterns []string) {
	folder := strings.TrimSuffix(f.Place, "/")
	if f.Kind == api.AlertProbing || f.Resource == "" || strings.Contains(folder, "*") || folder == "" && f.Kind != api.AlertNewWrites {
		return nil
	}
	patterns = []string{"* " + folder, "* " + folder + "/*"}
	if f.Kind == api.AlertNewWrites {
		patterns = []string{"PUT " + folder + "/*", "PATCH " + folder + "/*", "DELETE " + folder + "/*", "MKCOL " + folder + "/*"}
	}
	if _, err := ParsePatterns("requests", patterns); err != nil {
		return nil
	}
	return patterns
}

// Deny gives the patterns that an operator has given, or else the finding's own.
func (f Finding) Deny(given []string) ([]string, error) {
	patterns, err := ParsePatterns("requests", given)
	switch {
	case err != nil:
		return nil, err
	case f.Resource == "":
		return nil, api.Errorf(api.CodeConflict, "finding %d is on no one resource", f.ID).WithHint("What no route names is refused already.")
	case len(patterns) > 0:
		return patterns.Strings(), nil
	case f.Denials() == nil:
		return nil, api.Invalid("requests", "must say what to deny, since the place of finding %d is refused already, or is all of %s, or fits no pattern", f.ID, f.Resource)
	}
	return f.Denials(), nil
}

// Concerns reports whether a request belongs in a finding's evidence. For a place, that is every write there, and all
// that those who take part did there. For probing, it is all that they did meanwhile.
func Concerns(f api.Finding, takesPart bool, item detect.Item) bool {
	if f.Kind == api.AlertProbing {
		return takesPart && !item.At.Before(f.BeganAt) && !item.At.After(f.LastAt)
	}
	path, _, _ := strings.Cut(item.Target, "?")
	return item.Resource == f.Resource && item.Host == f.Host && contains(f.Place, path) && (takesPart || !item.Read)
}
