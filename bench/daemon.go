package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// daemon is a peer that is set up by a file, in which {address}, {port} and {dir} are filled in.
type daemon struct {
	program, settings string
	user              string   // that it runs as in place of root
	args              []string // before the file's name
}

// with runs measure while the daemon listens on loopback.
func (d daemon) with(ctx context.Context, measure func(address string) ([]figure, error)) (_ []figure, err error) {
	// Some refuse to run as root, and another user could not enter the bench's own folder.
	dir, err := os.MkdirTemp("", d.program)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	free, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address, file := free.Addr().String(), filepath.Join(dir, "settings")
	_ = free.Close()
	settings := strings.NewReplacer("{address}", address, "{port}", strings.TrimPrefix(address, "127.0.0.1:"), "{dir}", dir).Replace(d.settings)
	if err := os.WriteFile(file, []byte(settings), 0o600); err != nil {
		return nil, err
	}
	cmd := command(ctx, d.program, append(d.args, file)...)
	if os.Geteuid() == 0 {
		if err := runAs(cmd, d.user, dir, file); err != nil {
			return nil, err
		}
	}
	if cmd.Dir = dir; cmd.Start() != nil {
		return nil, fmt.Errorf("%s must be on the PATH", d.program)
	}
	defer stop(cmd)
	for began := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err == nil {
			_ = conn.Close()
			return measure(address)
		}
		if time.Since(began) > 30*time.Second || ctx.Err() != nil {
			return nil, fmt.Errorf("%s does not listen: %w", d.program, err)
		}
	}
}

// runAs also gives the user some files.
func runAs(cmd *exec.Cmd, name string, files ...string) error {
	u, err := user.Lookup(name)
	if err != nil {
		return err
	}
	var uid, gid uint32
	if _, err := fmt.Sscan(u.Uid+" "+u.Gid, &uid, &gid); err != nil {
		return err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uid, Gid: gid}}
	for _, file := range files {
		if err := os.Chown(file, int(uid), int(gid)); err != nil {
			return err
		}
	}
	return nil
}

func stop(cmd *exec.Cmd) {
	_ = cmd.Process.Signal(syscall.SIGTERM)
	_ = cmd.Wait() // its figures are in
}

// numberIn finds the first group of a pattern in a program's output.
func numberIn(out []byte, pattern string) (float64, error) {
	found := regexp.MustCompile(pattern).FindSubmatch(out)
	if found == nil {
		return 0, fmt.Errorf("%s is not in: %s", pattern, out)
	}
	return strconv.ParseFloat(string(found[1]), 64)
}
