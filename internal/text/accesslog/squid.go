package accesslog

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

func isSquidTime(s string) bool {
	seconds, millis, _ := strings.Cut(s, ".")
	return len(millis) == 3 && len(seconds) <= 10 && isDigits(seconds) && isDigits(millis)
}

// parseSquid reads:
//
//	seconds.millis ms address result/status size method url user peer type
func parseSquid(line string, e *Entry) error {
	var fields [9]string
	for i := range fields {
		fields[i], line = word(line)
	}
	result, code, _ := strings.Cut(fields[3], "/")
	var isStatus, isSize bool
	e.Status, isStatus = status(code)
	e.Bytes, isSize = size(fields[4])
	if !isStatus || !isSize || fields[8] == "" {
		return ErrUnknown
	}
	// Squid can refuse with a redirect, or accept a tunnel only to show its error in it.
	if strings.HasPrefix(result, "TCP_DENIED") && e.Status < http.StatusBadRequest {
		e.Status = http.StatusForbidden
	}
	millis, _ := strconv.ParseInt(strings.Replace(fields[0], ".", "", 1), 10, 64)
	user, err := url.PathUnescape(fields[7])
	if err != nil {
		user = fields[7]
	}
	e.At, e.Client = time.UnixMilli(millis), client(user, fields[2])
	return e.setRequest(fields[5], fields[6])
}
