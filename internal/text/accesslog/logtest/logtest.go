// Package logtest writes requests as each server would log them, for tests and benchmarks.
package logtest

import (
	"cmp"
	"fmt"
	"strings"

	"example.org/commons/internal/text/accesslog"
)

// Style is one way to write a line. Those that need a host make one up if the entry has none.
type Style struct {
	Name   string
	Format accesslog.Format
	Line   func(accesslog.Entry) string
}

// Bucket is the first folder of every path in a log of S3's.
const Bucket = "artifacts"

const (
	bracketTime = "02/Jan/2006:15:04:05 -0700"
	milliTime   = "2006-01-02T15:04:05.000Z"
)

func who(e accesslog.Entry, nobody string) (user, address string) {
	if user, address, named := strings.Cut(e.Client, "@"); named {
		return user, address
	}
	return nobody, e.Client
}

func host(e accesslog.Entry) string { return cmp.Or(e.Host, "mirror.test") }

func start(e accesslog.Entry) string {
	user, address := who(e, "-")
	return fmt.Sprintf(`%s - %s [%s] "%s %s HTTP/1.1" %d`, address, user, e.At.Format(bracketTime), e.Method, e.Target, e.Status)
}

// Combined writes nginx's default line.
func Combined(e accesslog.Entry) string {
	return fmt.Sprintf(`%s %d "-" "%s"`, start(e), e.Bytes, e.Agent)
}

// Styles has every format.
var Styles = []Style{
	{"common", accesslog.Common, func(e accesslog.Entry) string { return fmt.Sprintf("%s %d", start(e), e.Bytes) }},
	{"combined", accesslog.Common, Combined},
	{"with a host and more", accesslog.Common, func(e accesslog.Entry) string { return host(e) + ":443 " + Combined(e) + ` "-" rt=0.004` }},
	{"Nexus", accesslog.Nexus, func(e accesslog.Entry) string {
		return fmt.Sprintf(`%s - %d 12 "%s" [qtp1-42]`, start(e), e.Bytes, e.Agent)
	}},
	{"older Nexus", accesslog.Nexus, func(e accesslog.Entry) string { return fmt.Sprintf(`%s %d 12 "%s"`, start(e), e.Bytes, e.Agent) }},
	{"Artifactory 7", accesslog.Artifactory, func(e accesslog.Entry) string {
		user, address := who(e, "anonymous")
		return fmt.Sprintf("%s|5d0c1e|%s|%s|%s|%s|%d|-1|%d|12|%s", e.At.UTC().Format(milliTime), address, user, e.Method, e.Target, e.Status, e.Bytes, e.Agent)
	}},
	{"Artifactory 7 outbound", accesslog.ArtifactoryOut, func(e accesslog.Entry) string {
		user, repository := who(e, "")
		return fmt.Sprintf("%s||%s|%s|%s|https://%s%s|%d|0|%d|12", e.At.UTC().Format(milliTime), repository, user, e.Method, host(e), e.Target, e.Status, e.Bytes)
	}},
	{"Artifactory 6", accesslog.Artifactory6, func(e accesslog.Entry) string {
		user, address := who(e, "non_authenticated_user")
		return fmt.Sprintf("%s|12|REQUEST|%s|%s|%s|%s|HTTP/1.1|%d|%d", e.At.Local().Format("20060102150405"), address, user, e.Method, e.Target, e.Status, e.Bytes)
	}},
	{"Squid", accesslog.Squid, func(e accesslog.Entry) string {
		user, address := who(e, "-")
		return fmt.Sprintf("%d.%03d     12 %s TCP_MISS/%03d %d %s http://%s%s %s HIER_DIRECT/192.0.2.1 text/plain",
			e.At.Unix(), e.At.UnixMilli()%1000, address, e.Status, e.Bytes, e.Method, host(e), e.Target, user)
	}},
	{"S3", accesslog.S3, func(e accesslog.Entry) string {
		user, address := who(e, "-")
		key, _, _ := strings.Cut(e.Target[1:], "?")
		return fmt.Sprintf(`0a1b2c %s [%s] %s %s 7F3E REST.%s.OBJECT %s "%s %s HTTP/1.1" %d - %d - 12 11 "-" "%s" - aGk= SigV4 - AuthHeader %[1]s.s3.amazonaws.com TLSv1.3 - -`,
			Bucket, e.At.Format(bracketTime), address, user, e.Method, cmp.Or(key, "-"), e.Method, e.Target, e.Status, e.Bytes, e.Agent)
	}},
	{"Caddy", accesslog.Caddy, func(e accesslog.Entry) string {
		user, address := who(e, "")
		return fmt.Sprintf(`{"level":"info","ts":%d.%06d,"logger":"http.log.access.log0","msg":"handled request","request":{"remote_ip":"192.0.2.1","client_ip":%q,`+
			`"method":%q,"host":%q,"uri":%q,"headers":{"User-Agent":[%q]},"tls":{"version":772}},"user_id":%q,"size":%d,"status":%d}`,
			e.At.Unix(), e.At.Nanosecond()/1000, address, e.Method, host(e), e.Target, e.Agent, user, e.Bytes, e.Status)
	}},
	{"Verdaccio", accesslog.Verdaccio, func(e accesslog.Entry) string {
		user, address := who(e, "")
		answer := func(status int, bytes int64) string {
			return fmt.Sprintf(`{"level":25,"time":%d,"request":{"method":%q,"url":%q},"user":%q,"remoteIP":%q,"status":%d,"bytes":{"in":0,"out":%d},"msg":"-"}`,
				e.At.UnixMilli(), e.Method, e.Target, user, address, status, bytes)
		}
		arrival := fmt.Sprintf(`{"level":30,"time":%d,"req":{"method":%q,"url":%q},"ip":%q,"msg":"requested"}`, e.At.UnixMilli(), e.Method, e.Target, address)
		return arrival + "\n" + answer(200, 0) + "\n" + answer(e.Status, max(e.Bytes, 1))
	}},
}
