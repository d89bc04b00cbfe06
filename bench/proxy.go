package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// origin answers with 1 KiB, and takes as little of the shared cores as it can.
var origin = daemon{program: "nginx", user: "nobody", args: []string{"-e", "stderr", "-c"}, settings: `daemon off; master_process off; pid {dir}/pid;
events { worker_connections 4096; }
http {
	access_log off; keepalive_requests 1000000000;
	client_body_temp_path {dir}; proxy_temp_path {dir}; fastcgi_temp_path {dir}; uwsgi_temp_path {dir}; scgi_temp_path {dir};
	server { listen {address}; return 200 "` + strings.Repeat("x", 1024) + `"; }
}`}

// squid allows one host and keeps an access log. It asks for no password, caches nothing, and looks up no name.
var squid = daemon{program: "squid", user: "nobody", args: []string{"-N", "-f"}, settings: `http_port {address}
acl origin dst 127.0.0.1
http_access allow origin
cache deny all
access_log stdio:{dir}/access.log
cache_log {dir}/cache.log
pid_filename none
netdb_filename none
visible_hostname localhost
dns_nameservers 127.0.0.1
pinger_enable off
shutdown_lifetime 0 seconds
`}

func (o *options) requestsBySquid(ctx context.Context) ([]figure, error) {
	return origin.with(ctx, func(host string) ([]figure, error) {
		return squid.with(ctx, func(proxy string) ([]figure, error) { return o.requests(ctx, proxy, host, "agent:none") })
	})
}

func (o *options) requestsByCommons(ctx context.Context) ([]figure, error) {
	return origin.with(ctx, func(host string) ([]figure, error) {
		return o.withGateway(ctx, []string{"--hosts", host, "--private"}, "", func(g *gateway) ([]figure, error) {
			proxy, err := url.Parse(g.env["HTTP_PROXY"])
			if err != nil {
				return nil, err
			}
			figures, err := o.requests(ctx, proxy.Host, host, proxy.User.String())
			if err != nil {
				return nil, err
			}
			return figures, g.recorded(ctx, "GET")
		})
	})
}

// requests has wrk fetch from a host through a proxy, on 64 connections.
func (o *options) requests(ctx context.Context, proxy, host, credentials string) ([]figure, error) {
	script := filepath.Join(o.dir, "request.lua")
	if err := os.WriteFile(script, fmt.Appendf(nil, "wrk.path = %q\nwrk.headers.Host = %q\nwrk.headers['Proxy-Authorization'] = %q\n",
		"http://"+host+"/pkg/left-pad", host, "Basic "+base64.StdEncoding.EncodeToString([]byte(credentials))), 0o600); err != nil {
		return nil, err
	}
	out, err := command(ctx, "wrk", "--threads", "1", "--connections", "64", "--duration", o.seconds(), "--script", script, "http://"+proxy).Output()
	if err != nil {
		return nil, err
	}
	if bytes.Contains(out, []byte("Non-2xx")) || bytes.Contains(out, []byte("Socket errors")) {
		return nil, fmt.Errorf("some requests failed: %s", out)
	}
	rate, err := numberIn(out, `Requests/sec: +([\d.]+)`)
	return []figure{{"requests", rate, "a second"}}, err
}

// seconds gives a round's length for programs that take only whole ones.
func (o *options) seconds() string { return fmt.Sprint(math.Ceil(o.duration.Seconds())) }
