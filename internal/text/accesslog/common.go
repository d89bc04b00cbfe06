package accesslog

import "strings"

// parseCommon reads the common log format, and those that add to it:
//
//	[host] address ident user [time] "request" status size ["referrer" "agent"] ...
//	address - user [time] "request" status [length] size ms "agent" [[thread]]
func (p *Parser) parseCommon(line string, e *Entry) (Format, error) {
	before, after, found := strings.Cut(line, `] "`)
	open := strings.LastIndex(before, " [")
	if !found || open < 0 {
		return "", ErrUnknown
	}
	var ok bool
	if e.At, ok = p.bracketTime(before[open+2:]); !ok {
		return "", ErrUnknown
	}
	host, address, user := splitWho(before[:open])
	e.setHost(host)
	e.Client = client(unescaped(user), address)
	rest, err := e.setQuotedRequest(after)
	if err != nil {
		return "", err
	}
	return e.setAfterStatus(rest)
}

// splitWho reads what comes before the time. A user's name can have spaces, so it goes by the ident, which is nearly always a dash.
func splitWho(s string) (host, address, user string) {
	s, user, found := strings.Cut(s, " - ")
	if found && strings.IndexByte(s, ' ') < 0 {
		return "", s, user
	}
	fields := strings.Fields(s)
	if !found && len(fields) >= 3 {
		fields, user = fields[:len(fields)-2], fields[len(fields)-1]
	} else if !found || len(fields) == 0 {
		return "", "", ""
	}
	// More than that is a list of forwarded addresses, or the prefix of syslog or of Compose.
	if len(fields) == 2 && !strings.HasSuffix(fields[0], ",") {
		host = fields[0]
	}
	return host, fields[len(fields)-1], user
}

func (e *Entry) setAfterStatus(s string) (Format, error) {
	quote := strings.IndexByte(s, '"')
	if quote < 0 {
		quote = len(s)
	}
	var sizes [4]int64
	count := 0
	for field, rest := word(s[:quote]); field != "" && count < len(sizes); field, rest = word(rest) {
		var ok bool
		if sizes[count], ok = size(field); !ok {
			break
		}
		count++
	}
	first, rest, hasFirst := quoted(s[quote:])
	second, _, hasSecond := quoted(rest)
	switch {
	case count == 0:
		return "", ErrUnknown
	case count == 2 && hasFirst && !hasSecond:
		e.Bytes, e.Agent = sizes[0], first
		return Nexus, nil
	case count == 3 && hasFirst && !hasSecond:
		e.Bytes, e.Agent = sizes[1], first
		return Nexus, nil
	}
	e.Bytes, e.Agent = sizes[0], second
	return Common, nil
}
