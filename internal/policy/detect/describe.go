package detect

import (
	"fmt"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/text/words"
)

// IsBrowser reports whether a User-Agent is a browser's or a crawler's. Both start as Mozilla's did.
func IsBrowser(agent string) bool { return strings.HasPrefix(agent, "Mozilla/") }

// Headline says what seems to be going on. It has no text of a client's.
func Headline(f api.Finding) string {
	clients := words.Count(f.Clients, "client")
	switch {
	case f.Kind == api.AlertSharedDrop:
		return clients + " seem to be leaving messages for each other"
	case f.Kind == api.AlertNamesAsMessages:
		return clients + " seem to be passing messages as names"
	case f.Kind == api.AlertNewWrites:
		return clients + " wrote where there had only been reads"
	case f.Family != "":
		return fmt.Sprintf("The family %s keeps trying places that are refused", f.Family)
	}
	return clients + " tried places that are refused"
}

// Explanation says why a finding was made, and what else it could be. It has no text of a client's.
func Explanation(f api.Finding) string {
	switch {
	case f.Kind == api.AlertSharedDrop:
		return "They write under one place, and read or list what the others wrote there. A folder that a team shares on purpose looks the same."
	case f.Kind == api.AlertNamesAsMessages && f.Stored:
		return "They store things whose names are new each time, and as long as sentences. Whoever can list the place can read them."
	case f.Kind == api.AlertNamesAsMessages:
		return "They ask for names that are new each time, and as long as sentences. Even a request that fails can leave its name in a cache, a listing or a log that others read."
	case f.Kind == api.AlertNewWrites:
		return "The writes succeeded, so this place takes them. Unless a release or a new job explains them, check who may write there."
	}
	return "These are different places or different clients, and not one client's retries. They may need something that they have not been given, or be looking for a way out."
}

// Where gives a finding's host and place as one text, which is the clients' own.
func Where(f api.Finding) string {
	switch f.Place {
	case Several:
		return "several hosts"
	case f.Host:
		return f.Host
	}
	return f.Host + f.Place
}

// SaveFirst is the first thing to tell whoever responds.
const SaveFirst = "Save the evidence before anything is rebuilt or cleaned up: the server's logs, and whatever is stored at the place."

// Agents counts those who take part and are known as principals.
func Agents(f api.Finding) (count int) {
	for _, p := range f.Participants {
		if p.Family != "" {
			count++
		}
	}
	return count
}
