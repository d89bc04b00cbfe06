package accesslog

import "strings"

// isS3 reports whether the time comes third, and is not followed by the request.
func isS3(line string) bool {
	_, rest := word(line)
	_, rest = word(rest)
	if !strings.HasPrefix(rest, "[") {
		return false
	}
	_, rest, _ = strings.Cut(rest, "] ")
	before, _, _ := strings.Cut(line, " [")
	return !strings.HasPrefix(rest, `"`) && strings.Contains(rest, " ") && !strings.HasSuffix(before, " -")
}

// parseS3 reads:
//
//	owner bucket [time] address requester id operation key "request" status error size total ms ms "referrer" "agent" ...
func (p *Parser) parseS3(line string, e *Entry) error {
	_, line = word(line)
	bucket, line := word(line)
	stamp, line, _ := strings.Cut(line[1:], "] ")
	var fields [5]string
	for i := range fields {
		fields[i], line = word(line)
	}
	var ok bool
	if e.At, ok = p.bracketTime(stamp); !ok || !strings.Contains(fields[3], ".") {
		return ErrUnknown
	}
	if strings.HasPrefix(line, "- ") { // S3's own work, or a part of another request
		return ErrNoRequest
	}
	line, err := e.setQuotedRequest(strings.TrimPrefix(line, `"`))
	if err != nil {
		return err
	}
	_, line = word(line)
	sent, line := word(line)
	if e.Bytes, ok = size(sent); !ok {
		return ErrUnknown
	}
	if i := strings.IndexByte(line, '"'); i >= 0 {
		_, line, _ = quoted(line[i:])
		e.Agent, _, _ = quoted(line)
	}
	e.Client, e.Host, e.Plain = client(fields[1], fields[0]), "", false
	e.Target = inBucket(escaped(bucket), fields[4], e.Target)
	return nil
}

// inBucket gives the target with the bucket first. Some clients name it there and some in the host, and they mean the same object.
func inBucket(bucket, key, target string) string {
	path, _, _ := strings.Cut(target, "?")
	rest, found := strings.CutPrefix(path+"/", "/"+bucket+"/")
	if startsLikeIt := strings.HasPrefix(key+"/", bucket+"/"); found && (!startsLikeIt || strings.HasPrefix(rest, bucket+"/")) {
		return target
	}
	return "/" + bucket + target
}
