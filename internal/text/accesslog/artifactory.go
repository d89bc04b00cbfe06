package accesslog

import (
	"net/http"
	"strings"
	"time"
)

// parseArtifactory reads:
//
//	time|trace|address|user|method|path|status|length|length|ms|agent
//	time|trace|repository|user|method|url|status|length|length|ms
//	yyyyMMddHHmmss|ms|REQUEST|address|user|method|path|protocol|status|size
func parseArtifactory(line string, e *Entry) (Format, error) {
	fields := strings.Split(line, "|")
	if len(fields) < 10 {
		return "", ErrUnknown
	}
	if fields[2] == "REQUEST" {
		return Artifactory6, parseArtifactory6(fields, e)
	}
	var err error
	if e.At, err = time.Parse(time.RFC3339, fields[0]); err != nil {
		return "", ErrUnknown
	}
	e.Client = client(fields[3], fields[2])
	// A path can have a bar in it, and so can an agent.
	for end := 6; end+4 <= len(fields); end++ {
		code, isStatus := status(fields[end])
		one, isOne := size(fields[end+1])
		other, isOther := size(fields[end+2])
		if !isStatus || !isOne || !isOther || !isDigits(fields[end+3]) {
			continue
		}
		// The two lengths come in either order. A read's answer is the larger, and a write's the smaller.
		e.Status, e.Bytes, e.Agent = code, min(one, other), strings.Join(fields[end+4:], "|")
		if fields[4] == http.MethodGet || fields[4] == http.MethodHead || fields[4] == "PROPFIND" {
			e.Bytes = max(one, other)
		}
		target := strings.Join(fields[5:end], "|")
		if strings.HasPrefix(target, "http://") || strings.HasPrefix(target, "https://") {
			return ArtifactoryOut, e.setRequest(fields[4], target)
		}
		return Artifactory, e.setRequest(fields[4], rooted(target))
	}
	return "", ErrUnknown
}

func parseArtifactory6(fields []string, e *Entry) error {
	last := len(fields) - 1
	at, err := time.ParseInLocation("20060102150405", fields[0], time.Local) // the line names no zone
	code, isStatus := status(fields[last-1])
	bytes, isSize := size(fields[last])
	if err != nil || !isStatus || !isSize {
		return ErrUnknown
	}
	e.At, e.Client, e.Status, e.Bytes = at, client(fields[4], fields[3]), code, bytes
	return e.setRequest(fields[5], rooted(strings.Join(fields[6:last-2], "|")))
}

func rooted(path string) string {
	if strings.HasPrefix(path, "/") {
		return path
	}
	return "/" + path
}
