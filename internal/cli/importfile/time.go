package importfile

import (
	"errors"
	"regexp"
	"strings"
	"time"
)

var (
	errTime = errors.New("created_at is not a time that can be read only one way; write it as 2026-02-13T01:30:28Z")
	// Seconds since 1970, or thousandths or millionths of them: the count of digits tells which.
	epoch = regexp.MustCompile(`^(\d{9,10})(?:\.(\d{1,9}))?$|^(\d{10})(\d{3}|\d{6}|\d{9})$`)
	// Other zone names, such as CST, mean different things in different places.
	utcName = regexp.MustCompile(` ?(UTC|GMT)$`)

	dates  = []string{"2006-1-2", "2006/1/2", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2 2006", "January 2 2006", "Mon 2 Jan 2006"}
	clocks = []string{"T15:04:05", " 15:04:05", "T15:04", " 15:04", " 3:04:05 PM", " 3:04 PM", ""}
	zones  = []string{"Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", ""}
)

// parseTime reads the forms in which day and month cannot be mistaken for each other.
func parseTime(s string) (t time.Time, noZone bool, err error) {
	if s == "" {
		return t, false, nil
	}
	if m := epoch.FindStringSubmatch(s); m != nil {
		since, err := time.ParseDuration(m[1] + m[3] + "." + m[2] + m[4] + "s")
		if err != nil {
			return t, false, errTime
		}
		return time.Unix(0, 0).Add(since).UTC(), false, nil
	}
	s = strings.Join(strings.Fields(strings.ToUpper(strings.ReplaceAll(s, ", ", " "))), " ")
	named := utcName.MatchString(s)
	s = utcName.ReplaceAllString(s, "")
	for _, date := range dates {
		for _, clock := range clocks {
			for _, zone := range zones {
				t, err := time.Parse(date+clock+zone, s)
				if year := t.UTC().Year(); err == nil && year >= 1 && year <= 9999 {
					return t.UTC(), zone == "" && !named, nil
				}
			}
		}
	}
	return t, false, errTime
}
